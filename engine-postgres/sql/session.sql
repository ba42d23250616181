SELECT pg_catalog.pg_backend_pid(), pg_catalog.scale('0'::pg_catalog.money::numeric),
  (EXTRACT(epoch FROM pg_catalog.current_setting('statement_timeout')::interval) * 1000)::int8,
  (EXTRACT(epoch FROM pg_catalog.current_setting('lock_timeout')::interval) * 1000)::int8,
  (EXTRACT(epoch FROM pg_catalog.current_setting('idle_in_transaction_session_timeout')::interval) * 1000)::int8,
  pg_catalog.substring(0.5::pg_catalog.money::text, '0([^0-9]+)5')
