package mysql

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// A statementCache keeps a session's latest prepared statements, most recent last.
// They hold no locks, and the server prepares them again when a table changes.
type statementCache []cachedStatement

type cachedStatement struct {
	statementKey
	stmt *sqldb.Stmt
}

// A statementKey includes the types of the arguments, because MySQL converts later ones to those of the first.
type statementKey struct{ sql, types string }

func keyOf(sql string, args []any) statementKey {
	var types []byte
	for _, arg := range args {
		types = fmt.Appendf(types, "%T,", arg)
	}
	return statementKey{sql, string(types)}
}

const cachedStatements = 16

func (s statementCache) index(key statementKey) int {
	return slices.IndexFunc(s, func(cached cachedStatement) bool { return cached.statementKey == key })
}

func (s statementCache) has(sql string) bool { return s.index(statementKey{sql: sql}) >= 0 }

func (s *statementCache) get(session *sqldb.Session, key statementKey) (*sqldb.Stmt, error) {
	if i := s.index(key); i >= 0 {
		cached := (*s)[i]
		*s = append(slices.Delete(*s, i, i+1), cached)
		return cached.stmt, nil
	}
	if len(*s) == cachedStatements {
		(*s)[0].stmt.Close()
		*s = slices.Delete(*s, 0, 1)
	}
	stmt, err := session.Prepare(context.Background(), key.sql)
	if err == nil {
		*s = append(*s, cachedStatement{key, stmt})
	}
	return stmt, err
}

// prepare returns a statement and the arguments to run it with.
func (r *runner) prepare(stmt engine.Statement) (*sqldb.Stmt, []any, error) {
	args, err := r.args(stmt)
	if err != nil {
		return nil, nil, err
	}
	key := statementKey{sql: typePlaceholders(r.rules, stmt.SQL, args)}
	if !stmt.Copies && stmt.Load == nil || stmt.Verb != "INSERT" { // There each argument takes the type of its column.
		key = keyOf(key.sql, args)
	}
	prepared, err := r.prepared.get(r.wire, key)
	if err != nil {
		return nil, nil, err
	}
	if want := prepared.Placeholders(); want != len(args) {
		return nil, nil, engine.Errorf(engine.CodeInvalidArgument,
			"The statement has %d placeholders, but params has %d values.", want, len(args)).
			WithHint("Write one ? for each value, outside any quotes.")
	}
	return prepared, args, nil
}

func (r *runner) args(stmt engine.Statement) ([]any, error) {
	if stmt.Copies && stmt.Kind == engine.KindWrite {
		return copiedArgs(stmt.Params)
	}
	args, err := sqldb.Args(stmt.Params, number)
	if err != nil || len(stmt.ParamTypes) != len(args) {
		return args, err
	}
	for i, sqlType := range stmt.ParamTypes {
		if arg, ok := typedArg(stmt.Params[i], sqlType, r.vars.clock.offset); ok {
			args[i] = arg
		}
	}
	return args, nil
}

func (r *runner) openPrepared(stmt engine.Statement) (*sqldb.Rows, error) {
	prepared, args, err := r.prepare(stmt)
	if err != nil {
		return nil, err
	}
	return prepared.Query(context.Background(), args...)
}

// A decimal is a number in plain digits, which the driver sends as a string.
type decimal string

// number binds digits as the server would read them in SQL: as DECIMAL unless they have an exponent.
func number(digits string) any {
	if unsigned, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return unsigned
	}
	if !strings.ContainsAny(digits, "eE") {
		return decimal(digits)
	}
	if double, err := strconv.ParseFloat(digits, 64); err == nil {
		return double
	}
	return digits
}

// sqlType is empty for a number that DECIMAL cannot hold.
func (d decimal) sqlType() string {
	const maxPrecision, maxScale = 65, 30
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(string(d), "-"), ".")
	if len(fraction) > maxScale || len(whole)+len(fraction) > maxPrecision {
		return ""
	}
	return fmt.Sprintf("DECIMAL(%d,%d)", maxPrecision, len(fraction))
}

// typePlaceholders casts the parameters that travel as strings but are not text.
// Otherwise the server would do sums on a decimal in floating point, and compare two of them as text.
func typePlaceholders(rules lex.Rules, sql string, args []any) string {
	if !slices.ContainsFunc(args, func(arg any) bool { return castFor(arg) != "" }) {
		return sql
	}
	var typed strings.Builder
	copied := 0
	for token := range rules.Tokens(sql) {
		if token.Text != "?" || len(args) == 0 {
			continue
		}
		if sqlType := castFor(args[0]); sqlType != "" {
			fmt.Fprintf(&typed, "%s CAST(? AS %s)", sql[copied:token.Offset], sqlType)
			copied = token.Offset + 1
		}
		args = args[1:]
	}
	return typed.String() + sql[copied:]
}

func castFor(arg any) string {
	switch arg := arg.(type) {
	case decimal:
		return arg.sqlType()
	case document:
		return "JSON"
	case []byte:
		return "BINARY"
	default:
		return ""
	}
}
