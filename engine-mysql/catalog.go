package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

const systemSchemas = "'information_schema', 'mysql', 'performance_schema', 'sys', " +
	"'INFORMATION_SCHEMA', 'PERFORMANCE_SCHEMA', 'METRICS_SCHEMA', 'oceanbase'"

// CatalogVersion is empty, because these servers keep nothing cheap that follows every change. Timestamps
// count whole seconds and miss instant ALTERs, and the counters of DDL statements rise before the change is made.
func (c *conn) CatalogVersion(context.Context) (string, error) { return "", nil }

// An inspection reads one scope of the catalog.
type inspection struct {
	*session
	sqldb.CatalogBuilder
	scope engine.Scope
	// hasMyISAM says that the scope holds a MERGE table, or one that a MERGE table could read.
	hasMyISAM bool
}

func (c *conn) inspect(ctx context.Context, scope engine.Scope, work func(*inspection) error) error {
	return c.rolledBack(ctx, func(*interrupter) error {
		if !canName(scope.Schema) || !canName(scope.Table) {
			return nil
		}
		if err := c.vars.apply(settings{access: readOnly, ownSQL: true}); err != nil {
			return err
		}
		scope.Schema = cmp.Or(scope.Schema, c.facts.database)
		return work(&inspection{session: c.session, scope: scope})
	})
}

func (c *conn) Inspect(ctx context.Context, scope engine.Scope) (*engine.Catalog, error) {
	catalog := &engine.Catalog{}
	err := c.inspect(ctx, scope, func(in *inspection) error {
		catalog = in.Catalog()
		err := in.readTables()
		catalog.NoParts = !in.hasMyISAM // A partition has no name of its own in SQL.
		if err != nil || scope.NamesOnly || len(catalog.Tables) == 0 {
			return err
		}
		if err := in.readColumns(); err != nil {
			return err
		}
		parts := []catalogPart{{"indexes", in.readIndexes}}
		if !scope.ColumnsOnly {
			parts = append(parts, in.details()...)
		}
		for _, part := range parts {
			if err := part.read(); isMissingView(err) || isDenial(err) {
				in.noteUnread(part.name)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if c.facts.database != "" {
		catalog.SearchPath = []string{c.facts.database}
	}
	return catalog, nil
}

// A catalogPart is a part that the rest of the catalog can do without.
type catalogPart struct {
	name string
	read func() error
}

func (in *inspection) details() []catalogPart {
	return []catalogPart{
		{"foreign keys", in.readKeys},
		{"checks", in.readChecks},
		{"triggers", in.readTriggers},
		{"the definitions of views", in.readViews},
		{"the members of MERGE tables", in.readMerges},
		{"grants", in.readGrants},
	}
}

func (in *inspection) noteUnread(part string) {
	if catalog := in.Catalog(); !slices.Contains(catalog.Unread, part) {
		catalog.Unread = append(catalog.Unread, part)
	}
}

// isMissingView reports that an older or a compatible server lacks a part of information_schema.
func isMissingView(err error) bool {
	return isServerError(err, errUnknownTable, errNoSuchTable, errUnknownColumn, errNotSupportedYet)
}

func (c *conn) RowCounts(ctx context.Context, scope engine.Scope) (map[engine.Name]engine.RowCount, error) {
	counts := map[engine.Name]engine.RowCount{}
	err := c.inspect(ctx, scope, func(in *inspection) error {
		return c.each("SELECT table_schema, table_name, table_rows FROM information_schema.tables WHERE "+in.tableFilter()+
			" AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')", func(row sqldb.Record) {
			if in.inScope(row.Name(0)) && row.Optional(2) != nil {
				counts[in.name(row, 0)] = engine.RowCount{Rows: row.Int(2), Estimate: true}
			}
		})
	})
	return counts, err
}

func (c *conn) Routines(ctx context.Context, names []string) (routines []engine.Routine, err error) {
	var wanted []string
	for _, name := range names {
		if canName(name) {
			wanted = append(wanted, strings.ToLower(name))
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	err = c.inspect(ctx, engine.Scope{}, func(in *inspection) error {
		return in.each(loadSQL("routines", "{names}", literals(wanted)), func(row sqldb.Record) {
			routines = append(routines, engine.Routine{Name: in.name(row, 0), Body: row.Text(2)})
		})
	})
	return routines, err
}

// filter selects the scope by plain equality, which lets the server open only those tables.
func (in *inspection) filter(schemaColumn, tableColumn string) string {
	where := schemaColumn + " NOT IN (" + systemSchemas + ")"
	if in.scope.Schema != "" {
		where = schemaColumn + " = " + lex.Literal(in.scope.Schema)
	}
	if in.scope.Table != "" {
		where += " AND " + tableColumn + " = " + lex.Literal(in.scope.Table)
	}
	return where
}

func (in *inspection) tableFilter() string { return in.filter("table_schema", "table_name") }

// inScope compares exactly, which information_schema may not.
func (in *inspection) inScope(table engine.Name) bool {
	return (in.scope.Schema == "" || in.facts.sameSchema(table.Schema, in.scope.Schema)) &&
		(in.scope.Table == "" || table.Name == in.scope.Table)
}

func (f facts) sameSchema(a, b string) bool { return a == b || f.foldsNames && strings.EqualFold(a, b) }

// name returns the table in columns i and i+1, with no schema if it is in the connected database.
func (in *inspection) name(row sqldb.Record, i int) engine.Name { return in.local(row.Name(i)) }

func (in *inspection) local(name engine.Name) engine.Name {
	if in.facts.sameSchema(name.Schema, in.facts.database) {
		name.Schema = ""
	}
	return name
}

func (in *inspection) readTables() error {
	return in.each(loadSQL("tables", "{where}", in.tableFilter()), func(row sqldb.Record) {
		if !in.inScope(row.Name(0)) {
			return
		}
		table := engine.Table{Name: in.name(row, 0), Comment: row.Text(3), NoRollback: row.Bool(4) && !in.scope.NamesOnly}
		if strings.HasSuffix(row.Text(2), "VIEW") {
			table.Kind, table.Comment = engine.View, "" // A view has no comment: the server puts "VIEW" or an error there.
		}
		in.hasMyISAM = in.hasMyISAM || isMyISAM(row.Text(5))
		in.AddTable(table)
	})
}

// eachWithExpression does without the column that holds an expression, on a server that lacks it.
func (in *inspection) eachWithExpression(file, column string, visit func(sqldb.Record), pairs ...string) error {
	query := func(expression string) string {
		return loadSQL(file, append([]string{"{where}", in.tableFilter(), "{expression}", expression}, pairs...)...)
	}
	err := in.each(query(column), visit)
	if isMissingView(err) {
		return in.each(query("NULL"), visit)
	}
	return err
}

func (in *inspection) readColumns() error {
	err := in.eachWithExpression("columns", "generation_expression", func(row sqldb.Record) {
		in.AddColumn(in.name(row, 0), in.column(row))
	})
	for _, table := range in.Catalog().Tables {
		switch {
		case len(table.Columns) > 0:
			isGranted := func(column engine.Column) bool { return !column.Denied }
			in.Table(table.Name).Denied = !slices.ContainsFunc(table.Columns, isGranted)
		case table.Kind == engine.View:
			in.AddUnreadable(table.Name, "The view refers to a table, column or function that is gone, or that its definer may not use.")
		default:
			in.Table(table.Name).Denied = table.Comment == "" // For a table that it cannot open, the server puts the error there.
			in.AddUnreadable(table.Name, "The server cannot open the table, or the account may see none of its columns.")
		}
	}
	return err
}

func (in *inspection) readIndexes() error {
	expression := "NULL"
	if in.facts.mysqlSince(80013) || in.facts.product == tiDB {
		expression = "expression"
	}
	method, order := "index_type", "collation"
	if in.scope.ColumnsOnly {
		method, order = "NULL", "NULL" // For these two MariaDB opens each table, and not only its definition.
	}
	err := in.eachWithExpression("indexes", expression, func(row sqldb.Record) {
		index := engine.Index{Name: row.Text(2), Unique: !row.Bool(3), Primary: row.Text(2) == "PRIMARY"}
		if kind := row.Text(4); kind != "BTREE" {
			index.Method = strings.ToLower(kind)
		}
		column := row.Text(5)
		if row.Optional(6) != nil {
			column = in.expression(row.Text(6))
		}
		if prefix := row.Optional(7); prefix != nil && index.Method == "" {
			index.Options = column + "(" + *prefix + ")"
		}
		if row.Text(8) == "D" {
			index.Options = cmp.Or(index.Options, column) + " DESC"
		}
		in.AddIndexColumn(in.name(row, 0), index, column)
	}, "{method}", method, "{order}", order)
	for _, table := range in.Catalog().Tables {
		slices.SortFunc(table.Indexes, primaryFirst)
	}
	return err
}

func primaryFirst(a, b engine.Index) int {
	switch {
	case a.Primary:
		return -1
	case b.Primary:
		return 1
	default:
		return cmp.Compare(a.Name, b.Name)
	}
}

func (in *inspection) readChecks() error {
	if in.facts.product == mySQL && !in.facts.mysqlSince(80016) {
		return nil // It has none.
	}
	query := loadSQL("checks_mysql", "{where}", in.filter("t.table_schema", "t.table_name"))
	if in.rules.MariaDB {
		query = loadSQL("checks_mariadb", "{where}", in.filter("constraint_schema", "table_name"))
	}
	return in.each(query+" ORDER BY 3", func(row sqldb.Record) {
		in.AddCheck(in.name(row, 0), engine.Check{Name: row.Text(2), Expression: in.expression(row.Text(3))})
	})
}

func (in *inspection) readTriggers() error {
	return in.each(loadSQL("triggers", "{where}", in.filter("event_object_schema", "event_object_table")), func(row sqldb.Record) {
		in.AddTrigger(in.name(row, 0), engine.Trigger{
			Name: row.Text(2), Timing: row.Text(3), Events: strings.Split(row.Text(4), ","), Body: row.Text(5),
		})
	})
}

func (in *inspection) readViews() error {
	if !slices.ContainsFunc(in.Catalog().Tables, func(table engine.Table) bool { return table.Kind == engine.View }) {
		return nil
	}
	err := in.each("SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE "+in.tableFilter(),
		func(row sqldb.Record) {
			if view := in.Table(in.name(row, 0)); view != nil {
				view.Definition = row.Text(2)
			}
		})
	for deeper := true; deeper; {
		deeper = in.spreadNoRollback()
	}
	return err
}

// spreadNoRollback marks the views over a table that cannot roll back, and reports whether it found any.
func (in *inspection) spreadNoRollback() (found bool) {
	tables := in.Catalog().Tables
	stubborn := map[string]bool{}
	for _, table := range tables {
		if table.NoRollback {
			stubborn[strings.ToLower(table.Name.Name)] = true
		}
	}
	for i, view := range tables {
		if len(stubborn) > 0 && !view.NoRollback &&
			slices.ContainsFunc(referenceIn(in.rules, "", view.Definition).names, func(name string) bool { return stubborn[name] }) {
			tables[i].NoRollback, found = true, true
		}
	}
	return found
}
