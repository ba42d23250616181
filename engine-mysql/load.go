package mysql

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

var _ engine.Loader = (*conn)(nil)

func (c *conn) TypeRules() []engine.TypeRule {
	const seconds, sign, charset = `(\((?P<scale>\d)\))?`, `( unsigned)?( zerofill)?`, `( character set \w+)?`
	rule := func(pattern string, class engine.Class) engine.TypeRule {
		return engine.TypeRule{Pattern: pattern,
			DataType: engine.DataType{Class: class, Doubles: class == engine.ClassJSON}}
	}
	return []engine.TypeRule{
		rule(`(tiny|medium|long)?text`+charset+`|varchar\((?P<size>\d+)\)`, engine.ClassText),
		rule(`char\((?P<size>\d+)\)`, engine.ClassPadded),
		rule(`tinyint\(1\)`, engine.ClassBoolean),
		rule(`((tiny|small|medium|big)?int|year)(\(\d+\))?`+sign, engine.ClassInteger),
		rule(`bit\(\d+\)`, engine.ClassBits),
		rule(`decimal\((?P<size>\d+),(?P<scale>\d+)\)`+sign, engine.ClassDecimal),
		rule(`(float|double)(\(\d+,\d+\))?`+sign, engine.ClassFloat),
		rule(`date`, engine.ClassDate),
		rule(`time`+seconds, engine.ClassTime),
		rule(`datetime`+seconds, engine.ClassTimestamp),
		rule(`timestamp`+seconds, engine.ClassInstant),
		rule(`(var)?binary\(\d+\)|(tiny|medium|long)?blob`, engine.ClassBytes),
		rule(`json`, engine.ClassJSON),
		rule(`uuid`, engine.ClassUUID),
	}
}

func (c *conn) DeclareType(values engine.DataType) string {
	const mostDigits, mostScale, roomyDigits, shortBytes = 65, 30, 18, 65535
	long, seconds := "", ""
	if values.Size > shortBytes {
		long = "long"
	}
	if values.Scale > 0 {
		seconds = "(6)"
	}
	switch class := values.Class; {
	case class == engine.ClassDecimal && values.Size <= mostDigits && values.Scale <= mostScale:
		return fmt.Sprintf("decimal(%d,%d)", max(values.Size, roomyDigits), values.Scale)
	case class == engine.ClassInstant && values.Extreme && values.Scale <= 6:
		return "datetime" + seconds
	case values.Extreme, class == engine.ClassJSON && !c.facts.mysqlSince(50708):
		return ""
	case values.Scale > 6 && class >= engine.ClassTime && class <= engine.ClassInstant:
		return ""
	}
	return map[engine.Class]string{
		engine.ClassText: long + "text CHARACTER SET utf8mb4", engine.ClassBytes: long + "blob",
		engine.ClassBoolean: "tinyint(1)", engine.ClassInteger: "bigint", engine.ClassFloat: "double",
		engine.ClassDate: "date",
		engine.ClassTime: "time" + seconds, engine.ClassTimestamp: "datetime" + seconds,
		engine.ClassInstant: "timestamp" + seconds,
		engine.ClassJSON:    "json", engine.ClassUUID: "char(36)",
	}[values.Class]
}

// listedWarnings is how many of a statement's warnings every server keeps.
const listedWarnings = 64

func (c *conn) InsertForm(ctx context.Context, load *engine.Load) (form engine.InsertForm, err error) {
	form = load.PlainForm(c.dialect)
	switch {
	case load.Update != nil:
		form.Tail += " ON DUPLICATE KEY UPDATE " + c.dialect.EachName(load.Update, "{} = VALUES({})", ", ")
		if c.facts.mysqlSince(80019) {
			form.Tail = ") AS loaded_row ON DUPLICATE KEY UPDATE " +
				c.dialect.EachName(load.Update, "{} = loaded_row.{}", ", ")
		}
	case load.Key != nil:
		// IGNORE forgives any fault, so each warning must be seen to be about a key.
		form.Head, form.MaxRows = strings.Replace(form.Head, "INSERT", "INSERT IGNORE", 1), listedWarnings-1
	case load.Table.Kind != engine.View && !c.connector.options.Latin1 && loadsAsText(load):
		err = c.bounded(ctx, func() error {
			allowed, err := c.value("@@local_infile")
			form.Bulk = allowed == "1" && c.facts.counting() != engine.CountsNothing
			return err
		})
	}
	if isServerError(err) {
		return form, nil
	}
	return form, c.failure(err)
}

// loadsAsText reports whether LOAD DATA reads every column's values in the form that replies show.
func loadsAsText(load *engine.Load) bool {
	plain := regexp.MustCompile(`^((tiny|small|medium|big|long)?(int|text)|(var)?char|decimal|float|double|date|time|json|enum|set|year)`)
	return !slices.ContainsFunc(load.Columns,
		func(column engine.Column) bool { return !plain.MatchString(column.Type) })
}

// load inserts rows, and fails for any warning that a value was stored as another or a row was dropped.
func (r *runner) load(stmt engine.Statement) (engine.Result, error) {
	if stmt.Bulk {
		// The driver serves nothing but this reader: it is never allowed to open a file.
		name, rows := rand.Text(), r.loadText(stmt)
		driver.RegisterReaderHandler(name, func() io.Reader { return bytes.NewReader(rows) })
		defer driver.DeregisterReaderHandler(name)
		stmt.SQL, stmt.Params = loadData(stmt.Load, name), nil
	}
	counts, err := r.execute(stmt)
	if err != nil {
		return engine.Result{}, err
	}
	affected, _ := counts.RowsAffected() // This driver's counts never fail.
	result := engine.Result{AffectedRows: affected}
	if id, _ := counts.LastInsertId(); id != 0 {
		result.InsertID = strconv.FormatUint(uint64(id), 10)
	}
	return result, r.refuseWarnings(stmt)
}

func loadData(load *engine.Load, reader string) string {
	d := &engine.Dialect{OpenQuote: "`", CloseQuote: "`"}
	return "LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + d.QuoteName(load.Table.Name) +
		" CHARACTER SET utf8mb4 FIELDS TERMINATED BY X'09' ESCAPED BY X'5c' LINES TERMINATED BY X'0a' (" +
		d.EachName(load.Names(), "{}", ", ") + ")"
}

func (r *runner) loadText(stmt engine.Statement) []byte {
	columns, size := stmt.Load.Columns, 0
	for i := range stmt.Params {
		size += len(stmt.Params[i].Bytes) + len(`\N,`)
	}
	text := make([]byte, 0, size)
	for row := range slices.Chunk(stmt.Params, len(columns)) {
		for i := range row {
			text = append(r.appendLoaded(text, &row[i], columns[i].Type), '\t')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

func (r *runner) appendLoaded(dst []byte, value *engine.Value, columnType string) []byte {
	switch {
	case value.Kind == engine.Null:
		return append(dst, `\N`...)
	case value.Kind == engine.Bool && value.Bytes[0] == 't':
		return append(dst, '1')
	case value.Kind == engine.Bool:
		return append(dst, '0')
	case strings.HasPrefix(columnType, "timestamp"):
		if local, ok := readInstant(*value, r.vars.clock.offset); ok {
			return fmt.Append(dst, local)
		}
	}
	return engine.AppendTabbed(dst, value.Bytes)
}

func (r *runner) refuseWarnings(stmt engine.Statement) error {
	const duplicateKey, unsafeForLog, deprecated = 1062, 1592, 1287
	stmt.Notify = func(string) {}
	pending := r.pendingWarnings(stmt)
	if pending.none() {
		return nil
	}
	var failure *engine.Error
	listed, skips := 0, stmt.Load.Key != nil && stmt.Load.Update == nil
	err := r.each("SHOW WARNINGS LIMIT "+strconv.Itoa(listedWarnings), func(row sqldb.Record) {
		listed++
		code := row.Int(1)
		if failure == nil && code != unsafeForLog && code != deprecated && (code != duplicateKey || !skips) {
			// The number of a row in a statement is not that of a line in a file.
			message := regexp.MustCompile(` at row \d+$`).ReplaceAllString(row.Text(2), "")
			failure = &engine.Error{Code: engine.CodeSQL, Message: message}
		}
	})
	switch {
	case err != nil:
		return err
	case failure != nil:
		return failure
	case listed < pending.count:
		return engine.Errorf(engine.CodeSQL, "The server had more warnings about the rows than it would list.")
	default:
		return nil
	}
}
