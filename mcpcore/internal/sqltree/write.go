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

// keys reads the keys of an index in parentheses, if those come next.
func (p *parser) keys() (keys []Order) {
	if p.is("(") {
		p.inBrackets(func() {
			p.eachPart(func() {
				keys = append(keys, p.order())
				if !p.done() {
					rest := p.looseRest()
					keys = append(keys, Order{Span: rest.Span, Value: rest})
				}
			})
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
