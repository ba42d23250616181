package oracle

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Probes read no view that needs the Diagnostics Pack's licence.
func (*conn) Probes() []engine.Probe {
	const (
		dictionary = "Grant SELECT_CATALOG_ROLE to the user."
		objects    = "Grant SELECT on the tables and sequences."
	)
	probes := []engine.Probe{
		queries.Probe(engine.TopicActivity, "running, blocked and idle transactions", "probe_activity", dictionary),
		queries.Probe(engine.TopicSlowQueries, "costliest statements", "probe_slow", dictionary),
		queries.Probe(engine.TopicIndexes, "unused indexes", "probe_unused", dictionary),
		queries.Probe(engine.TopicHealth, "connections and cache", "probe_load", dictionary),
		queries.Probe(engine.TopicHealth, "tablespaces", "probe_space", dictionary),
		queries.Probe(engine.TopicHealth, "stale statistics", "probe_statistics", objects),
		queries.Probe(engine.TopicHealth, "sequences near their end", "probe_sequences", objects),
	}
	for i := range probes {
		probes[i].SQL = expand(probes[i].SQL)
	}
	return probes
}
