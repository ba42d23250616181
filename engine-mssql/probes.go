package mssql

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func (*conn) Probes() []engine.Probe {
	const (
		state   = "Grant VIEW SERVER STATE to the login, or VIEW DATABASE STATE on Azure SQL Database."
		catalog = "Grant SELECT on the tables."
	)
	return []engine.Probe{
		queries.Probe(engine.TopicActivity, "running and blocked statements", "probe_activity", state),
		queries.Probe(engine.TopicActivity, "idle transactions", "probe_idle", state),
		queries.Probe(engine.TopicSlowQueries, "costliest statements", "probe_slow", state),
		queries.Probe(engine.TopicIndexes, "unused indexes", "probe_unused", state),
		queries.Probe(engine.TopicHealth, "connections and cache", "probe_load", state),
		queries.Probe(engine.TopicHealth, "stale statistics", "probe_statistics", catalog),
		queries.Probe(engine.TopicHealth, "identities and sequences near their end", "probe_counters", catalog),
	}
}
