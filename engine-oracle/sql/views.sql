SELECT v.owner, v.view_name, v.text FROM all_views v WHERE IN_SCOPE(v.owner, v.view_name)
