package mysql

import (
	"bytes"
	"database/sql/driver"
	"slices"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

func (k *clock) converter(column sqldb.ColumnType) sqldb.Converter {
	switch column.Name {
	case "UNSIGNED BIGINT": // Beyond int64, the driver gives digits.
		return withoutZerofill(engine.Int)
	case "DECIMAL":
		return withoutZerofill(engine.Text)
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "BIT", "GEOMETRY", "VECTOR":
		return sqldb.As(engine.Binary)
	case "JSON":
		return sqldb.As(engine.JSON)
	case "DATETIME":
		return dateTime
	case "TIMESTAMP":
		return k.instant
	default:
		return sqldb.Plain
	}
}

func withoutZerofill(kind engine.ValueKind) sqldb.Converter {
	return func(scratch []byte, cell driver.Value) engine.Value {
		digits := sqldb.Plain(scratch, cell).Bytes
		for len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
			digits = digits[1:]
		}
		return engine.Value{Kind: kind, Bytes: digits}
	}
}

func hasFloat(rows *sqldb.Rows) bool {
	for i := range rows.Columns() {
		if rows.ColumnType(i).Name == "FLOAT" {
			return true
		}
	}
	return false
}

// dateTime works on the server's text, because a zero month or day is no time.Time.
func dateTime(scratch []byte, cell driver.Value) engine.Value {
	text := slices.Insert(scratch, 0, sqldb.Plain(nil, cell).Bytes...)
	if space := bytes.IndexByte(text, ' '); space >= 0 {
		text[space] = 'T'
	}
	if bytes.IndexByte(text, '.') >= 0 {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
	}
	return engine.Value{Kind: engine.Text, Bytes: text}
}

func (k *clock) instant(scratch []byte, cell driver.Value) engine.Value {
	local, err := time.Parse(time.DateTime, sqldb.Plain(scratch, cell).String())
	if err != nil {
		return dateTime(scratch, cell) // The zero TIMESTAMP is no instant.
	}
	return sqldb.Instant(scratch, local.Add(-k.offset))
}
