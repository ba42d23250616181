package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/datum"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/gate"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// What becomes of a row whose key is taken.
const (
	Fail   = "fail"
	Skip   = "skip"
	Update = "update"
)

// Options are what the caller has said of a load. Each may be empty.
type Options struct {
	OnConflict, DecimalMark, DateOrder string
	// Progress is called after each statement, with the rows that have been sent.
	Progress func(rows int64)
}

// A Plan is the statements of a load on one session.
type Plan struct {
	engine.Load
	// Steps are the CREATE TABLE, if there is one, and then a model of the statements that take the rows.
	Steps []conns.Checked
	// Sent counts the rows that the latest attempt has sent.
	Sent int64

	warnings   []string
	options    Options
	reader     *reader
	converters []*converter
	dialect    *engine.Dialect
	syntax     *engine.CopySyntax
	form       engine.InsertForm
	// rows is the number of rows, or some number beyond the limits that depend on it.
	rows int64
	// suspects, unless nil, are the rows of the statement that the database refused.
	suspects *suspects
}

func newPlan(lease *conns.Lease, source *Source, options Options) *Plan {
	width := len(source.Columns)
	p := &Plan{options: options, dialect: lease.Conn.Dialect(), syntax: &engine.CopySyntax{}}
	p.reader = &reader{source, newMarks(options.DecimalMark, width), newOrders(options.DateOrder, width)}
	if copier, ok := lease.Conn.(engine.RowCopier); ok {
		p.syntax = copier.CopySyntax()
	}
	return p
}

// Into plans a load into a table that exists.
func Into(ctx context.Context, lease *conns.Lease, source *Source, table *engine.Table, options Options) (*Plan,
	error) {
	if table.NoRollback {
		return nil, engine.Errorf(engine.CodeRefused, "The table %q cannot roll back, so a load could stop halfway.",
			table.Name).
			WithHint("Load into a transactional table, and copy the rows from there with execute.")
	}
	p := newPlan(lease, source, options)
	p.Table = table
	names := datum.ColumnNames(table)
	for i, place := range datum.Pair(source.Columns, names) {
		switch {
		case place < 0:
			return nil, invalid("The table %q has no column for %.80q.", table.Name.Name, source.Columns[i]).
				WithHint("Columns are matched by name. The table has: %s.", strings.Join(names, ", "))
		case strings.HasPrefix(table.Columns[place].Extra, "generated"):
			p.warnings = append(p.warnings, fmt.Sprintf("%q was left out, since the table computes it.", names[place]))
		default:
			p.addColumn(lease, table.Columns[place], i)
		}
	}
	if err := p.prepare(ctx, lease, conns.Terms{Dialect: p.dialect}); err != nil {
		return nil, err
	}
	for _, c := range p.converters {
		c.masked = lease.Masked(table.Name, c.column.Name)
	}
	var err error
	policy := &lease.Database.Policy
	if p.Key == nil {
		p.rows, err = source.count(ctx, max(int64(policy.UndoMaxRows), policy.MaxAffectedRows))
	}
	return p, err
}

// Create plans a load into a new table, whose types it takes from all the rows.
func Create(ctx context.Context, lease *conns.Lease, source *Source, name engine.Name, options Options) (*Plan, error) {
	loader, ok := lease.Conn.(engine.Loader)
	if !ok {
		return nil, invalid("This kind of database cannot create a table for a load.").WithHint("Create it with execute.")
	}
	options.OnConflict = Fail // A new table has no key.
	p := newPlan(lease, source, options)
	p.Table = &engine.Table{Name: engine.Name{Schema: p.newName(name.Schema), Name: p.newName(name.Name)}}
	surveys, rows, err := p.reader.surveyAll(ctx)
	if err != nil {
		return nil, err
	}
	p.rows = rows
	var definitions []string
	for i, found := range surveys {
		column := engine.Column{Name: p.newName(source.Columns[i]), Type: source.ownType(lease, i), Nullable: true}
		for _, dataType := range found.dataTypes() {
			column.Type = cmp.Or(column.Type, loader.DeclareType(dataType))
		}
		definitions = append(definitions, p.dialect.Quote(column.Name)+" "+column.Type+" NULL")
		p.Table.Columns = append(p.Table.Columns, column)
		p.addColumn(lease, column, i)
	}
	sql := "CREATE TABLE " + p.dialect.QuoteName(p.Table.Name) + " (" + strings.Join(definitions, ", ") + ")"
	create, err := lease.Check(ctx, sql, nil, gate.Write)
	if err != nil {
		return nil, err
	}
	p.Steps = append(p.Steps, create)
	// The masks have passed the table's definition, and the catalog does not have it yet.
	return p, p.prepare(ctx, lease, conns.Terms{Dialect: p.dialect, Reviewed: true})
}

// newName spares a plain name in lower case the quotes that it would always need where SQL folds to upper case.
func (p *Plan) newName(name string) string {
	if p.dialect.Fold == engine.FoldUpper && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return strings.ToUpper(name)
	}
	return name
}

// ownType returns the type of a query's column, if that is one which the session's engine has too.
func (s *Source) ownType(lease *conns.Lease, column int) string {
	if s.engineName != lease.Database.Type {
		return ""
	}
	// The character set of a text is not part of its type.
	unsure := []engine.Class{engine.ClassUnknown, engine.ClassText, engine.ClassPadded}
	if s.types[column].Loose || slices.Contains(unsure, s.types[column].Class) {
		return ""
	}
	return s.declared[column]
}

func (p *Plan) addColumn(lease *conns.Lease, column engine.Column, place int) {
	c := &converter{reader: p.reader, DataType: datum.TypeOf(lease.Conn, column.Type), column: column, place: place}
	c.required = !column.Nullable && column.Extra != "auto_increment" && len(p.Table.Triggers) == 0
	p.reader.marks.applies[place], p.reader.orders.applies[place] = datum.IsNumber(c.Class), datum.IsDated(c.Class)
	p.Columns, p.converters = append(p.Columns, column), append(p.converters, c)
}

// prepare asks the engine for the form of the statements, and passes a model of them through the gate.
func (p *Plan) prepare(ctx context.Context, lease *conns.Lease, terms conns.Terms) (err error) {
	if len(p.Columns) == 0 {
		return invalid("There is no column to load.")
	}
	if err := p.chooseKey(); err != nil {
		return err
	}
	switch loader, ok := lease.Conn.(engine.Loader); {
	case ok:
		p.form, err = loader.InsertForm(ctx, &p.Load)
	case p.Key != nil:
		err = invalid("This kind of database has no onConflict.")
	default:
		p.form = p.PlainForm(p.dialect)
		p.form.MaxRows = 1
	}
	if err != nil {
		return err
	}
	if p.form.Caveat != "" {
		p.warnings = append(p.warnings, p.form.Caveat)
	}
	sql, _ := p.compose(make([]engine.Value, len(p.Columns)))
	model, err := lease.CheckStep(ctx, sql, terms)
	model.Load = &p.Load
	p.Steps = append(p.Steps, model)
	return err
}

// chooseKey takes the primary key if the rows have all of it, and otherwise the first unique key that they have.
func (p *Plan) chooseKey() error {
	if cmp.Or(p.options.OnConflict, Fail) == Fail {
		return nil
	}
	names := p.Names()
	keys := [][]string{catalog.PrimaryKey(p.Table)}
	for _, index := range p.Table.Indexes {
		if index.Unique && index.Where == "" && !index.Invalid {
			keys = append(keys, index.Columns)
		}
	}
	for _, key := range keys {
		if len(key) == 0 || slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(names, name) }) {
			continue
		}
		p.Key = key
		if p.options.OnConflict == Update && len(names) > len(key) {
			p.Update = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(key, name) })
		}
		return nil
	}
	return invalid("onConflict needs a primary or unique key of %q, all of whose columns are loaded.",
		p.Table.Name.Name)
}

// compose returns a statement for rows, with its parameters and their types. A null is written out, and so
// needs no type.
func (p *Plan) compose(values []engine.Value) (sql string, bound engine.Statement) {
	composer := sqlscan.NewComposer(&sqlscan.Statement{}, nil, p.dialect)
	composer.Text(p.form.Head)
	for i, value := range values {
		column := i % len(p.Columns)
		switch {
		case column > 0:
			composer.Text(", ")
		case i > 0:
			composer.Text(p.form.Between)
		}
		if value.Kind == engine.Null {
			composer.Text("NULL")
			continue
		}
		composer.Value(value)
		bound.ParamTypes = append(bound.ParamTypes, p.Columns[column].Type)
	}
	composer.Text(p.form.Tail)
	bound.Params = composer.Params
	return composer.String(), bound
}

// Warnings returns sentences for the reply, once the rows have been sent.
func (p *Plan) Warnings() []string {
	file := p.reader.source.file
	if file == nil || file.TotalLine == 0 {
		return p.warnings
	}
	return append(p.warnings, fmt.Sprintf("Line %d looks like a total, and was taken as a row.", file.TotalLine))
}

// ReadAs is how a file was understood.
type ReadAs struct {
	Format      string `json:"format"`
	Separator   string `json:"separator,omitempty"`
	HeaderLine  int64  `json:"headerLine,omitempty"`
	EmptyRows   int64  `json:"emptyRows,omitempty"`
	DecimalMark string `json:"decimalMark,omitempty"`
	DateOrder   string `json:"dateOrder,omitempty"`
	// Zone is set if times were given a zone, or were stored without theirs.
	Zone string `json:"zone,omitempty"`
}

// ReadAs is valid once the rows have been sent. It is nil if there is nothing to say.
func (p *Plan) ReadAs() *ReadAs {
	found := ReadAs{Format: "query", DecimalMark: p.reader.marks.usedName(), DateOrder: p.reader.orders.usedName()}
	if slices.ContainsFunc(p.converters, func(c *converter) bool { return c.assumedUTC }) {
		found.Zone = "UTC"
	}
	switch file := p.reader.source.file; {
	case file == nil && found == ReadAs{Format: "query"}:
		return nil
	case file == nil:
	case file.JSON:
		found.Format = "jsonl"
	default:
		found.Format, found.HeaderLine, found.EmptyRows = "csv", file.HeaderLine, file.EmptyRows
		found.Separator = strings.Trim(string(rune(file.Separator)), "\x00")
	}
	return &found
}
