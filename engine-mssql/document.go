package mssql

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// The server sends the one value of FOR JSON or FOR XML in pieces, as the rows of a column with a fixed name.
const (
	jsonColumn = "JSON_F52E2B61-18A1-11d1-B105-00805F49916B"
	xmlColumn  = "XML_F52E2B61-18A1-11d1-B105-00805F49916B"

	maxDocumentBytes = 128 << 20
)

// A documentJoiner is a route that makes one row of such pieces, and leaves other results as they are.
type documentJoiner struct {
	route sqldb.Route
	// limit is [engine.Statement.MaxCellBytes].
	limit int

	// sink is nil unless a document is being read.
	sink     engine.Sink
	document engine.Value
	isJSON   bool
	// endsInHalf is set after a piece whose last character the driver could not decode.
	endsInHalf bool
}

func (d *documentJoiner) pick(columns []string) (engine.Sink, error) {
	if err := d.flush(); err != nil {
		return nil, err
	}
	sink, err := d.route(columns)
	if sink == nil || len(columns) != 1 || columns[0] != jsonColumn && columns[0] != xmlColumn {
		return sink, err
	}
	*d = documentJoiner{route: d.route, limit: d.limit, sink: sink, isJSON: columns[0] == jsonColumn}
	return d, err
}

func (d *documentJoiner) Columns(names []string) error { return d.sink.Columns(names) }

func (d *documentJoiner) Row(values []engine.Value) error {
	piece, undecoded := values[0].Bytes, []byte(string(utf8.RuneError))
	if d.endsInHalf && bytes.HasPrefix(piece, undecoded) {
		return engine.Errorf(engine.CodeSQL, "The server split a character between two pieces of the document.").
			WithHint("Make the document one value, as in SELECT (SELECT … FOR JSON PATH) AS document.")
	}
	d.endsInHalf = bytes.HasSuffix(piece, undecoded)
	d.document.Kind = values[0].Kind
	if d.limit > 0 && len(d.document.Bytes) > d.limit {
		d.document.Omitted += int64(len(piece))
		return nil
	}
	d.document.Bytes = append(d.document.Bytes, piece...)
	if len(d.document.Bytes) > maxDocumentBytes {
		return invalid("The document is larger than %d MiB.", maxDocumentBytes>>20).WithHint("Select fewer rows.")
	}
	return nil
}

// flush sends the document that has been read, if any.
func (d *documentJoiner) flush() error {
	sink := d.sink
	d.sink = nil
	if sink == nil || d.document.Kind == engine.Null {
		return nil
	}
	// WITHOUT_ARRAY_WRAPPER makes text that is not JSON out of several rows.
	if d.isJSON && d.document.Omitted == 0 && json.Valid(d.document.Bytes) {
		d.document.Kind = engine.JSON
	}
	if err := sink.Row([]engine.Value{d.document}); !errors.Is(err, engine.ErrStop) {
		return err
	}
	return nil
}
