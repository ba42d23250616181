package sqltree

func (p *parser) queryInBrackets() *Query {
	query := &Query{Body: &Opaque{}}
	p.inBrackets(func() { query = p.wholeQuery() })
	return query
}

// wholeQuery reads the rest of the brackets as a query or as DML.
func (p *parser) wholeQuery() *Query {
	query := p.query()
	if write, ok := query.Body.(*Write); ok {
		write.Unknown = p.unknownRest()
		write.End = p.pos
	} else {
		query.Unknown = p.unknownRest()
	}
	query.End = p.pos
	return query
}

// query reads a query or DML, as far as its clauses are known.
func (p *parser) query() *Query {
	defer p.deeper()()
	outer := p.context
	p.inItem = false
	query := &Query{Span: Span{Start: p.pos}}
	with := p.with()
	if p.writeAt(p.pos) {
		query.Body = p.write(with)
	} else {
		query.With, query.Body = with, p.setOperation()
		p.tail(&query.Tail)
	}
	p.context, query.End = outer, p.pos
	return query
}

func (p *parser) with() *With {
	if !p.is("WITH") || !p.queryAt(p.pos) {
		return nil
	}
	with := &With{Span: Span{Start: p.pos}}
	p.pos++
	with.Recursive = !p.cteAt(p.pos) && p.take("RECURSIVE")
	if p.namespacesAt(p.pos) && !p.cteAt(p.pos) {
		p.pos = p.after(p.pos + 1)
		p.take(",")
	}
	for more := true; more && p.cteAt(p.pos); more = p.take(",") {
		with.Tables = append(with.Tables, p.cte())
	}
	with.End = p.pos
	return with
}

func (p *parser) cte() *CTE {
	c := &CTE{Span: Span{Start: p.pos}}
	c.Name = p.word()
	c.Columns = p.names()
	p.take("AS")
	p.take("NOT")
	p.take("MATERIALIZED")
	if p.is("(") {
		c.Query = p.queryInBrackets()
	} else {
		c.Query = p.wholeQuery()
	}
	if p.is("SEARCH", "CYCLE") {
		c.Search = &Opaque{Span: Span{Start: p.pos}}
		for !p.done() && !p.queryAt(p.pos) && !p.writeAt(p.pos) && !p.is("(") && (!p.is(",") || !p.cteAt(p.pos+1)) {
			p.searchPart(c.Search)
		}
		c.Search.End = p.pos
	}
	c.End = p.pos
	return c
}

// searchPart reads one token, so that a parenthesis after a name is left to begin the main query.
func (p *parser) searchPart(o *Opaque) {
	if p.token(p.pos).IsName() {
		o.Parts = append(o.Parts, &Column{p.word()})
	} else {
		p.skip()
	}
}

func (p *parser) setOperation() Node {
	first := p.branch()
	if !p.setOperatorAt(p.pos) {
		return first
	}
	set := &SetOp{Branches: []Node{first}}
	for p.setOperatorAt(p.pos) {
		set.Operators = append(set.Operators, p.setOperator())
		set.Branches = append(set.Branches, p.branch())
	}
	set.Span = p.since(first.Extent().Start)
	return set
}

func (p *parser) setOperator() SetOperator {
	operator := Except
	switch {
	case p.takeAll("UNION", "ALL"):
		return UnionAll
	case p.is("UNION"):
		operator = Union
	case p.is("INTERSECT"):
		operator = Intersect
	}
	p.pos++
	p.take("ALL", "DISTINCT")
	return operator
}

func (p *parser) branch() Node {
	start := p.pos
	switch {
	case p.is("SELECT"):
		return p.selection()
	case p.is("VALUES"):
		return p.values()
	case p.is("TABLE") && p.nameAt(start+1):
		p.pos++
		all := &Item{Span: Span{start, start}, Value: &Star{Span: Span{start, start}}}
		table := p.tableName()
		return &Select{Span: p.since(start), Items: []*Item{all}, From: []Source{table}}
	case p.is("("):
		query := p.queryInBrackets()
		query.Span = p.since(start)
		return query
	case p.queryAt(start):
		return p.query()
	}
	if unknown := p.unknownRest(); unknown != nil {
		return unknown
	}
	return &Opaque{Span: p.since(start)}
}

func (p *parser) values() *Values {
	start := p.pos
	p.pos++
	rows := commaList(p, func() *Row {
		p.take("ROW")
		if p.is("(") && !p.opensQuery() {
			return p.row()
		}
		value := p.operand()
		return &Row{value.Extent(), []Expr{value}}
	})
	return &Values{p.since(start), rows}
}

func (p *parser) selection() *Select {
	s := &Select{Span: Span{Start: p.pos}}
	p.pos++
	p.selectOptions(s)
	if !p.done() && !p.is("FROM") {
		s.Items = p.items()
	}
	for p.selectClause(s) {
		continue
	}
	s.End = p.pos
	return s
}

func (p *parser) selectOptions(s *Select) {
	for {
		switch {
		case p.is("DISTINCT") && p.isAt(p.pos+1, "ON") && p.isAt(p.pos+2, "("):
			p.pos += 2
			s.DistinctOn = append(s.DistinctOn, p.row().Items...)
		case p.take("DISTINCT"), p.takePhrase(p.vendor.Distinct):
			s.Distinct = true
		case p.takeExtra(p.vendor.FirstRows, &s.Extras):
			s.Limited = true
		case p.take("ALL"), p.takePhrase(p.vendor.SelectOptions):
		default:
			return
		}
	}
}

// selectClause reads the next clause, unless s has had one of that kind.
func (p *parser) selectClause(s *Select) bool {
	switch {
	case s.From == nil && p.take("FROM"):
		s.From = p.sources()
	case s.Where == nil && p.take("WHERE"):
		s.Where = p.expr()
	case s.GroupBy == nil && p.takeAll("GROUP", "BY"):
		p.take("ALL", "DISTINCT")
		s.GroupBy = commaList(p, func() Expr { return p.order().Value })
		_ = p.takeAll("WITH", "ROLLUP") || p.takeAll("WITH", "CUBE")
	case s.Having == nil && p.take("HAVING"):
		s.Having = p.expr()
	case p.is("WINDOW") && p.cteAt(p.pos+1):
		for more := p.take("WINDOW"); more && p.isAt(p.pos+1, "AS") && p.isAt(p.pos+2, "("); more = p.take(",") {
			p.pos += 2
			s.Extras = append(s.Extras, p.looseBrackets())
		}
	case p.takePhrase(p.vendor.Filters):
		s.Extras = append(s.Extras, p.expr())
	case s.Into.Empty() && p.is("INTO") && p.nameAt(p.pos+1):
		p.pos++
		for p.nameAt(p.pos+1) && !p.clauseAt(p.pos+1) {
			p.pos++ // options such as TEMPORARY
		}
		s.Into = p.name()
	default:
		return false
	}
	return true
}

func (p *parser) items() []*Item {
	p.inItem = true
	items := commaList(p, p.item)
	p.inItem = false
	return items
}

func (p *parser) item() *Item {
	item := &Item{Span: Span{Start: p.pos}}
	item.Value = p.expr()
	if p.take("AS") || p.itemAliasAt(p.pos) {
		item.Alias = p.word()
	}
	item.End = p.pos
	return item
}
