package sqltree

import (
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// write reads DML from its verb on, as far as its clauses are known.
func (p *parser) write(with *With) *Write {
	defer p.deeper()()
	outer := p.context
	p.context = context{mayOutput: p.dialect.Privacy.Output}
	w := &Write{Span: Span{Start: p.pos}, With: with, Verb: Verb(strings.ToUpper(p.token(p.pos).Text))}
	if with != nil {
		w.Start = with.Start
	}
	if p.is("REPLACE") {
		w.Verb, w.Replaces = Insert, true
	}
	p.pos++
	p.writeOptions(w)
	switch w.Verb {
	case Insert:
		p.insert(w)
	case Update:
		p.update(w)
	case Delete:
		p.delete(w)
	default:
		p.merge(w)
	}
	p.mayOutput = false
	p.tail(&w.Tail)
	p.returning(w)
	p.tail(&w.Tail)
	if p.phraseAt(p.vendor.ErrorLogs, p.pos) {
		w.ErrorLog = p.errorLog()
	}
	p.context, w.End = outer, p.pos
	return w
}

func (p *parser) errorLog() *Opaque {
	o := &Opaque{Span: Span{Start: p.pos}}
	for !p.done() && !p.is(";") {
		p.unknownPart(o)
	}
	o.End = p.pos
	return o
}

func (p *parser) writeOptions(w *Write) {
	start := p.pos
	for {
		if p.takeExtra(p.vendor.FirstRows, &w.Extras) {
			w.Limited = true
		} else if !p.takePhrase(p.vendor.WriteOptions) {
			break
		}
		w.Replaces = w.Replaces || p.isAt(p.pos-1, "REPLACE")
	}
	w.Options = p.since(start)
}

func (p *parser) insert(w *Write) {
	if p.takePhrase(p.vendor.MultiInserts) {
		p.multiInsert(w)
		return
	}
	p.take("INTO")
	p.insertTarget(w)
	if p.is("OVERRIDING") && p.isAt(p.pos+2, "VALUE") {
		p.pos += 3
	}
	p.output(w)
	p.mayOutput = false
	switch {
	case p.takeAll("DEFAULT", "VALUES"):
	case p.take("SET"):
		w.Set = commaList(p, p.assignment)
	case p.is("VALUE"):
		rows := p.values()
		w.Rows = &Query{Span: rows.Span, Body: rows}
	case p.queryAt(p.pos), p.is("("):
		w.Rows = p.query()
	}
	if p.is("AS") {
		w.RowAlias = p.alias(nil)
	}
	for p.conflictAt(p.pos) {
		w.Conflicts = append(w.Conflicts, p.conflict())
	}
}

// insertTarget reads the table that gets rows, and its list of columns.
func (p *parser) insertTarget(w *Write) {
	if p.opensQuery() {
		start := p.pos
		query := p.queryInBrackets()
		w.Targets, w.Columns = []Source{&Derived{Span: p.since(start), Query: query}}, p.names()
		return
	}
	table := p.bareTable()
	for p.takeExtra(p.vendor.TableParts, &table.Extras) {
		table.Reference.End = p.pos
	}
	if p.take("AS") || p.bareInsertAliasAt(p.pos) {
		table.As = p.word()
	}
	for !p.queryAt(p.pos) && p.takeExtra(p.vendor.TableHints, &table.Extras) {
		table.Hinted = true
	}
	table.End = p.pos
	w.Targets, w.Columns = []Source{table}, p.names()
}

func (p *parser) bareInsertAliasAt(i int) bool {
	return p.tableAliasAt(i) && !p.isAt(i, "VALUES", "VALUE", "DEFAULT", "SET", "TABLE", "OVERRIDING") && !p.reserved(i) &&
		p.isAt(i+1, "(", "VALUES", "SELECT")
}

func (p *parser) multiInsert(w *Write) {
	for {
		switch {
		case p.take("WHEN"):
			w.Extras = append(w.Extras, p.expr())
		case p.take("THEN", "ELSE"):
		case p.take("INTO"):
			branch := &Write{Span: Span{Start: p.pos}, Verb: Insert}
			p.insertTarget(branch)
			if p.is("VALUES") {
				rows := p.values()
				branch.Rows = &Query{Span: rows.Span, Body: rows}
			}
			branch.End = p.pos
			w.Also = append(w.Also, branch)
		default:
			w.Rows = p.query()
			return
		}
	}
}

func (p *parser) conflictAt(i int) bool {
	return p.isAt(i, "ON") && p.isAt(i+1, "CONFLICT") && p.isAt(i+2, "(", "DO", "ON") || p.phraseAt(p.vendor.Upserts, i)
}

func (p *parser) conflict() *Conflict {
	c := &Conflict{Span: Span{Start: p.pos}}
	if p.takePhrase(p.vendor.Upserts) {
		p.inUpsert = true
		c.Set = commaList(p, p.assignment)
		p.inUpsert, c.End = false, p.pos
		return c
	}
	p.pos += 2
	if p.takeAll("ON", "CONSTRAINT") {
		c.Constraint = p.name()
	}
	c.Keys = p.keys()
	if p.take("WHERE") {
		c.KeyFilter = p.expr()
	}
	if !p.takeAll("DO", "NOTHING") && p.takeAll("DO", "UPDATE", "SET") {
		c.Set = commaList(p, p.assignment)
		c.Where = p.where()
	}
	c.End = p.pos
	return c
}

// keys reads the keys of an index in parentheses, if those come next.
func (p *parser) keys() (keys []Order) {
	if p.is("(") {
		p.inBrackets(func() {
			keys = commaList(p, p.order)
			if !p.done() {
				rest := p.looseRest()
				keys = append(keys, Order{Span: rest.Span, Value: rest})
			}
		})
	}
	return keys
}

func (p *parser) where() Expr {
	if !p.take("WHERE") {
		return nil
	}
	return p.expr()
}

func (p *parser) assignment() *Assignment {
	a := &Assignment{Span: Span{Start: p.pos}}
	a.Columns = p.names()
	if a.Columns == nil && p.nameAt(p.pos) {
		a.Columns = []Name{p.name()}
	}
	if a.Columns != nil && p.take("=", ":=") {
		a.Value = p.expr()
	} else {
		a.Value = p.partialAssignment(a.Columns)
	}
	a.End = p.pos
	return a
}

// partialAssignment reads the rest of an assignment that keeps some of the old value, or sets a variable.
func (p *parser) partialAssignment(columns []Name) *Opaque {
	old := &Opaque{Span: Span{p.pos, p.pos}}
	for _, column := range columns {
		old.Parts = append(old.Parts, &Column{column})
	}
	value := p.expr()
	return &Opaque{p.since(old.Start), []Node{old, value}}
}

func (p *parser) update(w *Write) {
	w.Targets = p.targets()
	if p.take("SET") {
		w.Set = commaList(p, p.assignment)
	}
	p.filtered(w)
}

func (p *parser) delete(w *Write) {
	p.take("FROM")
	w.Targets = p.targets()
	p.filtered(w)
}

// filtered reads the clauses that choose the rows of an UPDATE or a DELETE.
func (p *parser) filtered(w *Write) {
	p.output(w)
	p.mayOutput = false
	if p.take("FROM", "USING") {
		w.From = p.sources()
	}
	w.Where = p.where()
}

// targets reads the sources after the verb. There SET is no alias, even where it is not reserved.
func (p *parser) targets() []Source {
	return commaList(p, func() Source {
		name := p.pos
		for p.nameAt(name) && p.isAt(name+1, ".") {
			name += 2
		}
		if p.reserved(name) && p.isAt(name, "ONLY") {
			name++
			for p.nameAt(name) && p.isAt(name+1, ".") {
				name += 2
			}
		}
		switch {
		case p.isAt(name, "*") && name > p.pos:
			table := p.bareTable()
			p.pos = name + 1
			return table
		case p.isAt(name+1, "SET") && p.nameAt(name), p.isAt(name+1, "*") && p.isAt(name+2, "SET"):
			return p.tableName()
		}
		return p.joined()
	})
}

func (p *parser) merge(w *Write) {
	mayOutput := p.mayOutput
	p.mayOutput = false
	p.take("INTO")
	target := p.source()
	if table, ok := target.(*Table); ok && table.As.Empty() {
		p.tableAlias(table) // here hints may come first
	}
	w.Targets = []Source{target}
	if p.take("USING") {
		w.From = []Source{p.joined()}
	}
	if p.take("ON") {
		w.Where = p.expr()
	}
	p.mayOutput = mayOutput
	for p.is("WHEN") {
		w.Actions = append(w.Actions, p.mergeAction())
		if start := p.pos; p.takeAll("DELETE", "WHERE") {
			condition := p.expr()
			w.Actions = append(w.Actions, &MergeAction{Span: p.since(start), Matched: true, Verb: Delete, Conditions: []Expr{condition}})
		}
	}
	p.output(w)
}

func (p *parser) mergeAction() *MergeAction {
	a := &MergeAction{Span: Span{Start: p.pos}}
	p.pos++
	a.Matched = !p.take("NOT")
	p.take("MATCHED")
	a.BySource = p.takeAll("BY", "SOURCE")
	p.takeAll("BY", "TARGET")
	if p.take("AND") {
		a.Conditions = append(a.Conditions, p.expr())
	}
	p.take("THEN")
	switch {
	case p.takeAll("UPDATE", "SET"):
		a.Verb, a.Set = Update, commaList(p, p.assignment)
	case p.take("DELETE"):
		a.Verb = Delete
	case p.take("INSERT"):
		a.Verb, a.Columns = Insert, p.names()
		if p.is("OVERRIDING") && p.isAt(p.pos+2, "VALUE") {
			p.pos += 3
		}
		if !p.takeAll("DEFAULT", "VALUES") && p.take("VALUES") && p.is("(") {
			a.Row = p.row()
		}
	default:
		p.takeAll("DO", "NOTHING")
	}
	if condition := p.where(); condition != nil {
		a.Conditions = append(a.Conditions, condition)
	}
	a.End = p.pos
	return a
}

// output reads the OUTPUT clauses, of which one may fill a table.
func (p *parser) output(w *Write) {
	for p.outputAt(p.pos) && w.Returning == nil {
		start := p.pos
		p.pos++
		items := p.items()
		if !p.take("INTO") {
			w.Returning, w.Returns = items, p.since(start)
			return
		}
		table := p.bareTable()
		into := &Write{Verb: Insert, Targets: []Source{table}, Columns: p.names()}
		into.Span = p.since(table.Start)
		w.Outputs, w.Also = append(w.Outputs, items...), append(w.Also, into)
	}
}

// returning leaves the clause unread where the dialect lacks it, since the word may then be a name.
func (p *parser) returning(w *Write) {
	start := p.pos
	if !p.dialect.Returning || !p.is("RETURNING") || p.isAt(start+1, "WITH") {
		return
	}
	p.pos++
	w.Returning = p.items()
	w.Returns = p.since(start)
}

func (p *parser) truncate() *Truncate {
	t := &Truncate{Span: Span{Start: p.pos}}
	p.pos++
	p.take("TABLE")
	t.Tables = commaList(p, func() *Table {
		table := p.bareTable()
		p.take("*")
		return table
	})
	for p.token(p.pos).Kind == sqlscan.Word && !p.writeAt(p.pos) && !p.queryAt(p.pos) && !p.is("TRUNCATE") {
		t.Cascade = t.Cascade || p.is("CASCADE")
		p.pos++
	}
	t.End = p.pos
	return t
}
