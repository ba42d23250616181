SELECT m.owner, m.mview_name, m.query FROM all_mviews m WHERE IN_SCOPE(m.owner, m.mview_name)
