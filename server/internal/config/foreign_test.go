package config

import (
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func TestOtherServersVariablesOnlyLowerTheMode(t *testing.T) {
	for want, variables := range map[engine.Mode]string{
		engine.ReadOnly: `READONLY=true READ_ONLY=1 readonly=yes DB_READONLY=on READ_ONLY_MODE=TRUE MYSQL_READ_ONLY=true
			MCP_READ_ONLY=true ALLOW_DELETE_OPERATION=false ALLOW_INSERT=0 MYSQL_ALLOW_WRITE_OPERATIONS=false
			DANGEROUSLY_ALLOW_WRITE_OPS=false ACCESS_MODE=restricted PG_MCP_MODE=read-only
			SCHEMA_UPDATE_PERMISSIONS=test:true,shop:false`,
		engine.ReadWrite: `ALLOW_DDL_OPERATION=false ALLOW_DROP=no SCHEMA_DDL_PERMISSIONS=shop:false`,
		engine.Full: `READONLY=false READONLY= ALLOW_DDL_OPERATION=true ACCESS_MODE=unrestricted MODE=ro
			EDITOR_READONLY=true SQL_MODE=ANSI SCHEMA_DELETE_PERMISSIONS=shop:true`,
	} {
		for _, variable := range strings.Fields(variables) {
			cfg := load(t, input(t, "", "PERMISSION_MODE=full", variable))
			name, _, _ := strings.Cut(variable, "=")
			told := strings.Contains(strings.ToUpper(strings.Join(cfg.Warnings, " ")), strings.ToUpper(name))
			if cfg.Settings.Policy.Mode != want || told != (want != engine.Full) {
				t.Errorf("%s gave %v and %q, want %v", variable, cfg.Settings.Policy.Mode, cfg.Warnings, want)
			}
			got := load(t, input(t, "", "PERMISSION_MODE=readonly", variable)).Settings.Policy.Mode
			if got != engine.ReadOnly {
				t.Errorf("%s raised the mode to %v", variable, got)
			}
		}
	}
}

func TestUnclearRestrictionStopsTheStart(t *testing.T) {
	_, err := Load(input(t, "", "READONLY=treu"))
	if err == nil || !strings.Contains(err.Error(), "READONLY") {
		t.Errorf("got %v", err)
	}
}
