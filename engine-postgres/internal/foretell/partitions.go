package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A bound is the values that a partition of one column takes. An empty end of a range is open.
type bound struct {
	from, to string
	list     []string
}

// boundOf reads FOR VALUES, where that holds nothing but single literals.
func boundOf(terms engine.Terms) (b bound, ok bool) {
	values := func(terms engine.Terms) (list []string) {
		inside, _ := bracketed(terms)
		for text := range strings.SplitSeq(strings.Join(inside, "\x00"), "\x00,\x00") {
			text = strings.Replace(text, "-\x00", "-", 1)
			ok = ok && text != "" && !strings.Contains(text, "\x00") && (text[0] == '\'' || text[0] < 'A' ||
				text == "MINVALUE" || text == "MAXVALUE")
			list = append(list, strings.NewReplacer("MINVALUE", "", "MAXVALUE", "").Replace(text))
		}
		return list
	}
	ok = true
	if terms.Has("FOR VALUES IN") {
		b.list = values(terms.After("FOR VALUES IN"))
		return b, ok
	}
	from, to := values(terms.After("FOR VALUES FROM")), values(terms.After(") TO"))
	return bound{from: from[0], to: to[0]}, ok && len(from) == 1
}

// condition returns SQL that holds where value is within the bound.
func (b bound) condition(value string) string {
	parts := []string{value + " IS NOT NULL"}
	for operator, end := range map[string]string{" >= ": b.from, " < ": b.to} {
		if end != "" {
			parts = append(parts, value+operator+end)
		}
	}
	if b.list != nil {
		parts = append(parts, value+" IN ("+strings.Join(b.list, ", ")+")")
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, " AND ") + ")"
}

// admit checks the bound of a new partition against the others, and returns the condition on its rows, if known.
func (s *statement) admit(ctx context.Context, parent engine.Name, terms engine.Terms) (condition string) {
	const keyQuery = `SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), p.partrelid
		FROM pg_catalog.pg_partitioned_table p
		JOIN pg_catalog.pg_attribute a ON a.attrelid = p.partrelid AND a.attnum = p.partattrs[0]
		WHERE p.partrelid = pg_catalog.to_regclass($1) AND p.partnatts = 1`
	const boundsQuery = `SELECT n.nspname, c.relname, pg_catalog.pg_get_expr(c.relpartbound, 0)
		FROM pg_catalog.pg_inherits i JOIN pg_catalog.pg_class c ON c.oid = i.inhrelid
		JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE i.inhparent = $1::text::oid`
	own, ok := boundOf(terms)
	keys := s.ask(ctx, keyQuery, s.dialect.QuoteName(parent))
	if !ok || len(keys) == 0 {
		s.doubt("Its bound was not compared with the other partitions and with the rows.")
		return ""
	}
	column, columnType := s.quote(keys[0][0]), keys[0][1]
	for _, row := range s.ask(ctx, boundsQuery, keys[0][2]) {
		other, ok := boundOf(s.Lex(row[2]))
		switch {
		case s.Gone(row[1]) || s.released["detached "+row[1]]:
		case row[2] == "DEFAULT":
			s.Work = max(s.Work, engine.WorkScan)
			s.Misfits = append(s.Misfits, engine.Misfit{
				Table: engine.Name{Schema: row[0], Name: row[1]}, Where: own.condition(column),
				Problem: "The default partition has rows that belong in the new one.",
			})
		case !ok:
			s.doubt("Its bound was not compared with that of %s.", row[1])
		case s.overlap(ctx, own, other, columnType):
			s.fail("Its bound overlaps that of %s.", row[1])
		}
	}
	return own.condition(column)
}

func (s *statement) overlap(ctx context.Context, a, b bound, columnType string) bool {
	text := func(literal string) string { return strings.ReplaceAll(strings.Trim(literal, "'"), "''", "'") }
	if a.list != nil {
		return slices.ContainsFunc(a.list, func(value string) bool {
			return slices.ContainsFunc(b.list, func(other string) bool { return text(value) == text(other) })
		})
	}
	query := "SELECT CAST($1::text AS " + columnType + ") < CAST($2::text AS " + columnType + ")"
	before := func(from, to string) bool {
		return from == "" || to == "" || s.value(ctx, query, text(from), text(to)) == yes
	}
	return before(a.from, b.to) && before(b.from, a.to)
}

// attach takes a weak lock on the parent, while it blocks the new partition and reads its rows.
func (s *statement) attach(ctx context.Context, terms engine.Terms) (lock, engine.Work) {
	const checksQuery = `SELECT 1 FROM pg_catalog.pg_constraint
		WHERE conrelid = pg_catalog.to_regclass($1) AND contype = 'c' AND convalidated`
	child, _ := nameAt(terms[2:])
	l, work := shareUpdateExclusive, engine.WorkScan
	if s.version < 12 {
		l = accessExclusive
	}
	if !s.facts.partitioned {
		s.fail("%s is not partitioned.", s.Table.Name.Name)
		return l, work
	}
	if condition := s.admit(ctx, s.Table.Name, terms); condition != "" {
		problem := "Some rows of " + child.Name + " lie outside the bound."
		s.Misfits = append(s.Misfits, engine.Misfit{Table: child, Where: "NOT " + condition, Problem: problem})
	}
	s.compareColumns(ctx, child)
	if s.value(ctx, checksQuery, s.dialect.QuoteName(child)) != "" {
		work = engine.WorkUnknown // A check may prove the bound.
	}
	return l, work
}

func (s *statement) compareColumns(ctx context.Context, child engine.Name) {
	const query = `SELECT attname, pg_catalog.format_type(atttypid, atttypmod), attnotnull FROM pg_catalog.pg_attribute
		WHERE attrelid = pg_catalog.to_regclass($1) AND attnum > 0 AND NOT attisdropped`
	rows, own := s.ask(ctx, query, s.dialect.QuoteName(child)), s.ask(ctx, query, s.dialect.QuoteName(s.Table.Name))
	matches := len(rows) == len(s.Table.Columns) && len(rows) == len(own)
	for _, column := range own {
		matches = matches && slices.ContainsFunc(rows, func(row []string) bool {
			return row[0] == column[0] && row[1] == column[1] && (column[2] != yes || row[2] == yes)
		})
	}
	if !matches {
		s.doubt("It fails unless %s has the same columns as its parent by then, which it has not today.", child.Name)
	}
}

func (s *statement) detach(terms engine.Terms) lock {
	child, _ := nameAt(terms[2:])
	s.released["detached "+child.Name] = true
	attached := slices.ContainsFunc(s.Table.Children, func(name engine.Name) bool { return name.Name == child.Name })
	if !attached {
		s.doubt("%s is no partition of the table today.", child.Name)
	}
	if terms.Has("CONCURRENTLY", "FINALIZE") {
		return shareUpdateExclusive
	}
	return accessExclusive
}
