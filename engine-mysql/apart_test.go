package mysql_test

import "github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testserver"

// These tests change global variables, such as sql_mode and max_connections.
func init() { testserver.KeepApart() }
