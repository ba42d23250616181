package foretell

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (s *statement) addConstraint(ctx context.Context, c *engine.Change) {
	switch {
	case c.Key != nil && c.Inline && !s.since(90000, 100500):
		c.Unchecked, c.Missing = true, false // The server reads it, and makes nothing of it.
	case c.Key != nil:
		s.addKey(ctx, c)
	case c.Check != nil && !s.since(80016, 100201), c.Check != nil && c.Terms.Has("NOT ENFORCED"):
		c.Unchecked = true
	case c.Check != nil && c.Inline && s.maria && s.reshapes:
		c.Unchecked = true
	case c.Check != nil:
		s.use(copyRows)
		if c.Terms.Has("SELECT", "NOW (", "RAND (", "UUID (", "CURRENT_TIMESTAMP", "CURRENT_DATE", "CURDATE (") {
			s.fail("A check can hold neither a subquery nor a function whose result varies.")
		}
	case c.Index != nil:
		s.addIndex(c)
	default:
		s.use(unknownWay)
	}
	if c.Terms.Has("NOT VALID") {
		s.fail("The server has no NOT VALID.")
	}
}

func (s *statement) addIndex(c *engine.Change) {
	index, head := c.Index, c.Terms[:min(4, len(c.Terms))]
	s.use(buildIndex)
	switch {
	case head.Has("FULLTEXT"):
		s.shared = true
		if !s.hasIndex("fulltext") && !s.facts.hadFulltext {
			s.use(rebuild)
		}
		s.facts.hadFulltext, s.facts.addedFulltext, c.Unchecked = true, true, true
		for _, key := range index.Columns {
			if t, _ := s.keyType(key); !t.text() {
				s.fail("%s holds no text, and so cannot be in a FULLTEXT index.", key)
			}
		}
		return
	case head.Has("SPATIAL", "VECTOR"):
		s.shared = true
		s.doubt("Whether the column suits an index of this sort was not checked.")
		return
	case index.Primary, index.Unique && s.becomesClustered(index):
		s.use(rebuild)
	}
	if index.Where != "" {
		s.fail("An index cannot have a WHERE.")
	}
	s.checkKeys(c)
	for _, column := range s.Table.Columns {
		if index.Unique && s.Lex(s.facts.partitionKey).Names(column.Name) && !s.covers(*index, column.Name) {
			s.fail("A unique key of a partitioned table must include %s, which partitions it.", column.Name)
		}
	}
	c.Unchecked = c.Unchecked || s.Terms.Begins("ALTER IGNORE")
	if s.Terms.Begins("ALTER IGNORE") && index.Unique {
		s.use(copyRows)
		s.Losses = append(s.Losses, "IGNORE deletes the rows that share a value of the new key.")
	}
}

// checkKeys also turns each prefix into the expression that the index compares.
func (s *statement) checkKeys(c *engine.Change) {
	long, width := false, 0
	for i, key := range c.Index.Columns {
		t, prefix := s.keyType(key)
		switch {
		case strings.HasPrefix(key, "("):
			s.shared = true
			if !s.since(80013, 0) {
				s.fail("The server cannot index an expression. Index a generated column.")
			}
		case prefix > 0:
			if !t.text() && !t.bytes() || prefix > t.size {
				s.fail("%s is no prefix of a string.", key)
			}
			c.Index.Columns[i] = "LEFT(" + key[:strings.LastIndex(key, "(")] + ", " + strconv.Itoa(prefix) + ")"
			c.Compared = strings.Replace(c.Compared, "("+key+")", "("+c.Index.Columns[i]+")", 1)
			width += prefix * max(s.charsets[charsetOf(t.collation)].width, 1)
		case t.name == "" && len(s.Lex(key)) > 1:
			s.fail("An expression in an index needs parentheses of its own.")
		case t.long(), t.is("JSON"):
			long = true
		case t.text(), t.bytes():
			width += s.width(t)
		}
	}
	s.checkKey(*c.Index, long, width)
}

// checkKey judges an index whose strings take that many bytes, or are of a type that has no bound.
func (s *statement) checkKey(index engine.Index, long bool, width int) {
	limit := 3072
	if s.facts.engine != "INNODB" {
		limit = 1000
	} else if len(index.Columns) == 1 && (s.facts.rowFormat == "COMPACT" || s.facts.rowFormat == "REDUNDANT") {
		limit = 767
	}
	switch {
	case !long && width <= limit:
	case s.since(0, 100400) && index.Unique && !index.Primary:
		s.use(copyRows) // It is kept as a hash.
	case s.maria && !index.Unique && len(index.Columns) == 1: // It gets a prefix.
	default:
		s.fail("A key may take %d bytes, so its long strings need a prefix length.", limit)
	}
}

// keyType returns the type of the column that a key names, and the length of its prefix.
func (s *statement) keyType(key string) (t dataType, prefix int) {
	terms := s.Lex(key)
	for _, column := range s.columnsAfter() {
		if len(terms) > 0 && terms[:1].Names(column.Name) {
			prefix, _ = strconv.Atoi(terms.After("(").Value())
			return s.typeOf(column.Type, s.facts.collationOf(column.Name)), prefix
		}
	}
	return t, 0
}

// becomesClustered reports a unique index by which InnoDB would order a table that has no key yet.
func (s *statement) becomesClustered(index *engine.Index) bool {
	total := func(index engine.Index) bool {
		return index.Unique && !slices.ContainsFunc(s.columnsAfter(), func(column engine.Column) bool {
			return column.Nullable && s.covers(index, column.Name)
		})
	}
	return total(*index) && !slices.ContainsFunc(s.Table.Indexes, total)
}

func (s *statement) dropsIndex(index engine.Index) bool {
	return slices.ContainsFunc(s.Changes, func(c *engine.Change) bool {
		return c.Kind == engine.ChangeDrop && c.Index != nil && c.Index.Name == index.Name
	})
}

func (s *statement) addsPrimaryKey() bool {
	return slices.ContainsFunc(s.Changes, func(c *engine.Change) bool {
		return c.Kind == engine.ChangeAdd && c.Index != nil && c.Index.Primary
	})
}

// indexesAfter returns the indexes as the statement leaves them.
func (s *statement) indexesAfter() []engine.Index {
	indexes := slices.DeleteFunc(slices.Clone(s.Table.Indexes), s.dropsIndex)
	for _, c := range s.Changes {
		if c.Kind == engine.ChangeAdd && c.Index != nil {
			indexes = append(indexes, *c.Index)
		}
	}
	return indexes
}

// leadsAny reports whether the columns begin one of the indexes.
func leadsAny(indexes []engine.Index, columns []string) bool {
	same := func(key, column string) bool { return strings.EqualFold(strings.Trim(key, "`"), column) }
	return slices.ContainsFunc(indexes, func(index engine.Index) bool {
		return len(index.Columns) >= len(columns) && slices.EqualFunc(index.Columns[:len(columns)], columns, same)
	})
}

func (s *statement) addKey(ctx context.Context, c *engine.Change) {
	key := c.Key
	switch {
	case s.checksKeys:
		s.use(copyRows)
	case leadsAny(s.indexesAfter(), key.FromColumns):
		s.use(inPlace)
	default:
		s.use(buildIndex)
	}
	c.Unchecked, c.Missing = c.Unchecked || !s.checksKeys, c.Missing && s.checksKeys
	if s.facts.engine != "INNODB" {
		c.Unchecked = true
		return
	}
	if c.Parent == nil {
		return
	}
	indexes := c.Parent.Indexes
	if s.since(80400, 0) {
		indexes = slices.DeleteFunc(slices.Clone(indexes), func(index engine.Index) bool {
			return !index.Unique || len(index.Columns) != len(key.ToColumns)
		})
	}
	parent := s.tables[c.Parent.Name]
	if parent == nil {
		parent = s.factsOf(ctx, c.Parent.Name, c.Parent.Name)
	}
	switch {
	case len(key.FromColumns) != len(key.ToColumns) || !leadsAny(indexes, key.ToColumns):
		s.fail("%s has no key that matches the foreign key.", key.To.Name)
	case s.facts.partitionKey != "" || parent.partitionKey != "" || parent.engine != "INNODB":
		s.fail("A foreign key joins only InnoDB tables that are not partitioned.")
	default:
		s.compareEnds(c, parent)
	}
}

func (s *statement) compareEnds(c *engine.Change, parent *facts) {
	for i, name := range c.Key.FromColumns {
		from, _ := s.keyType(s.dialect.Quote(name))
		for _, column := range c.Parent.Columns {
			to := s.typeOf(column.Type, parent.collationOf(column.Name))
			matches := from.sameShape(to) || from.is("CHAR", "VARCHAR") && to.is("CHAR", "VARCHAR") ||
				from.bytes() && to.bytes()
			if column.Name == c.Key.ToColumns[i] && (!matches || from.collation != to.collation || from.long()) {
				s.fail("%s and %s.%s must have the same type, sign and collation.", name, c.Key.To.Name, column.Name)
			}
		}
		notNull := slices.ContainsFunc(s.columnsAfter(),
			func(column engine.Column) bool { return column.Name == name && !column.Nullable })
		if notNull && c.Terms.Has("SET NULL") {
			s.fail("%s is NOT NULL, so the foreign key cannot SET NULL.", name)
		}
	}
}

func (s *statement) dropConstraint(c *engine.Change) {
	if c.Index == nil {
		if c.Key != nil && !s.maria {
			s.use(inPlace)
		}
		return
	}
	s.use(inPlace)
	s.facts.hadFulltext = s.facts.hadFulltext || strings.EqualFold(c.Index.Method, "fulltext")
	switch {
	case c.Index.Primary && s.addsPrimaryKey():
		s.use(rebuild)
	case c.Index.Primary:
		s.use(copyRows)
	}
	needs := func(columns []string) bool {
		return leadsAny([]engine.Index{*c.Index}, columns) && !leadsAny(s.indexesAfter(), columns)
	}
	for _, key := range s.Keys {
		if key.From == s.Table.Name && needs(key.FromColumns) || key.To == s.Table.Name && needs(key.ToColumns) {
			s.fail("The foreign key %s needs the index %s.", key.Name, c.Index.Name)
		}
	}
	for _, column := range s.columnsAfter() {
		if column.Extra == "auto_increment" && needs([]string{column.Name}) {
			s.fail("%s is AUTO_INCREMENT, and so must begin a key.", column.Name)
		}
	}
}

func (s *statement) createTable(ctx context.Context) {
	options := s.Terms[slices.Index(s.Terms, "TABLE"):]
	for i, term := range options {
		if term == ")" {
			options = s.Terms[slices.Index(s.Terms, "TABLE")+i:]
		}
	}
	s.facts.collation = s.collationIn(options, s.facts.collation)
	if name := s.Terms.After("ENGINE =").Value(); name != "" {
		s.facts.engine = strings.ToUpper(name)
	}
	for _, c := range s.Changes {
		s.change(ctx, c)
	}
	s.checkRowSize()
	s.Misfits = nil
}
