package mysql

import (
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/latin1"
	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// encode gives a statement's strings and text parameters the form in which the option charset=latin1 stores them.
// Names stay as the catalog spells them.
func encode(rules lex.Rules, stmt engine.Statement) engine.Statement {
	var sql strings.Builder
	var last lex.Token
	copied := 0
	for token := range rules.Tokens(stmt.SQL) {
		hasOwnCharset := last.Kind == lex.Word && (last.Is("N") || strings.HasPrefix(last.Text, "_"))
		if token.Kind == lex.String && !hasOwnCharset && !last.Is("AS") {
			sql.WriteString(stmt.SQL[copied:token.Offset] + latin1.Spread(token.Text))
			copied = token.Offset + len(token.Text)
		}
		last = token
	}
	stmt.SQL = sql.String() + stmt.SQL[copied:]
	stmt.Params = slices.Clone(stmt.Params)
	for i, param := range stmt.Params {
		if param.Kind == engine.Text || param.Kind == engine.JSON {
			stmt.Params[i].Bytes = []byte(latin1.Spread(param.String()))
		}
	}
	return stmt
}

// decoding wraps a column's converter to show text as an application with the option charset=latin1 sees it.
// It calls foreign for text that such an application did not write.
func decoding(convert sqldb.Converter, foreign func()) sqldb.Converter {
	return func(scratch []byte, cell driver.Value) engine.Value {
		value := convert(scratch, cell)
		if value.Kind != engine.Text && value.Kind != engine.JSON {
			return value
		}
		text, ok := latin1.Gather(value.String())
		if !ok {
			foreign()
		}
		return engine.Value{Kind: value.Kind, Bytes: []byte(text)}
	}
}

const foreignTextNotice = "Some of this text is not UTF-8 kept in latin1, and is shown as stored. " +
	"To match it or write it back, connect without charset=latin1."

// decodeColumn shows a column's labels and default as its values are shown.
func decodeColumn(column *engine.Column) {
	for i, label := range column.Values {
		column.Values[i], _ = latin1.Gather(label)
	}
	if column.Default != nil {
		*column.Default, _ = latin1.Gather(*column.Default)
	}
}
