package cli

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Absent stands in for an engine that the build left out, so that asking for it names the remedy.
func Absent(tag string, info engine.Info) engine.Engine { return absentEngine{tag, info} }

type absentEngine struct {
	tag  string
	info engine.Info
}

func (a absentEngine) Info() engine.Info { return a.info }

func (a absentEngine) Open(engine.Config) (engine.Connector, error) {
	return nil, engine.Errorf(engine.CodeInvalidArgument,
		"this build has no %s engine: build with -tags %s, or with no tag for every engine", a.info.Name, a.tag)
}
