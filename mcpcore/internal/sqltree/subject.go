package sqltree

// Subjects returns the tables or indexes that follow one of the dialect's Subjects at the start of the statement.
func (t *Tree) Subjects() (names []Name) {
	p, err := newParser(t)
	if err != nil || !p.takePhrase(p.vendor.Subjects) {
		return nil
	}
	for more := true; more; more = p.take(",") {
		p.take("ONLY")
		if name := p.name(); !name.Empty() {
			names = append(names, name)
		}
		if p.is("(") {
			p.skip()
		}
	}
	return names
}

// Renames returns a statement that begins with RENAME as one ALTER TABLE for each of its pairs.
func (t *Tree) Renames() (alters []*Alter) {
	p, err := newParser(t)
	if err != nil || !p.take("RENAME") {
		return nil
	}
	p.take("TABLE", "TABLES")
	head := Head{Kind: "TABLE", Guarded: p.guard()}
	for more := true; more; more = p.take(",") {
		from := p.name()
		if !p.take("TO") {
			return nil
		}
		action := &Action{Kind: RenameTable, NewName: p.name()}
		action.Span = p.since(from.Start)
		alters = append(alters, &Alter{Span: action.Span, Head: head, Name: from, Actions: []*Action{action}})
	}
	return alters
}
