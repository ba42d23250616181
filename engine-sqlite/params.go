package sqlite

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/capi"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func bind(stmt *capi.Stmt, params []engine.Value) error {
	if want := stmt.ParamCount(); want != len(params) {
		return engine.Errorf(engine.CodeInvalidArgument, "The statement has %d placeholders, and params has %d values.", want, len(params)).
			WithHint("Write ? for each value.")
	}
	for n := 1; n <= len(params); n++ {
		position := n
		// To SQLite $2 is only a name, numbered by where it first appears.
		if name := stmt.ParamName(n); name != "" {
			if written, err := strconv.Atoi(strings.TrimLeft(name, "$:")); err == nil && written >= 1 && written <= len(params) {
				position = written
			}
		}
		if err := bindValue(stmt, n, params[position-1]); err != nil {
			return err
		}
	}
	return nil
}

func bindValue(stmt *capi.Stmt, n int, value engine.Value) error {
	switch value.Kind {
	case engine.Null:
		return nil
	case engine.Bool:
		if value.String() == "true" {
			return stmt.BindInt(n, 1)
		}
		return stmt.BindInt(n, 0)
	case engine.Int:
		// Beyond 64 bits, only text keeps every digit.
		if number, err := strconv.ParseInt(value.String(), 10, 64); err == nil {
			return stmt.BindInt(n, number)
		}
	case engine.Float:
		// SQLite would turn NaN into NULL.
		number, err := strconv.ParseFloat(value.String(), 64)
		if !errors.Is(err, strconv.ErrSyntax) && !math.IsNaN(number) {
			return stmt.BindFloat(n, number)
		}
	case engine.Binary:
		return stmt.BindBlob(n, value.Bytes)
	case engine.Array:
		return engine.Errorf(engine.CodeInvalidArgument, "SQLite has no arrays, and one of params is a list.").
			WithHint("Pass it as JSON text, and write IN (SELECT value FROM json_each(?)).")
	}
	return stmt.BindText(n, value.Bytes)
}
