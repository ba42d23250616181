package advice

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/overview"
)

const (
	// LargeTableRows is the size from which a full scan is worth a finding.
	LargeTableRows = 1000
	// An estimate is far off when it misses by this factor and by more than a few rows.
	farOffFactor, farOffRows = 10, 100
	maxIndexColumns          = 3
	// maxIndexNameBytes fits every engine.
	maxIndexNameBytes = 60
)

// A Sizer returns the number of rows in a table, or at least [LargeTableRows] if it has that many.
type Sizer func(ctx context.Context, table engine.Name) (int64, error)

// Findings says in plain words what stands out in a plan.
func (a Adviser) Findings(ctx context.Context, steps []engine.PlanStep, size Sizer) ([]string, error) {
	findings, err := a.scanFindings(ctx, steps, size)
	var worst *engine.PlanStep
	for i, step := range steps {
		if step.Spilled {
			findings = append(findings, step.Operation+" spills to disk. "+
				"Handle fewer rows or columns, index the sort order, or give the session more sort memory.")
		}
		// A wrong estimate passes up through the plan, so only the worst is named, by its table if it has one.
		isWorse := worst == nil || miss(step) > miss(*worst) || miss(step) == miss(*worst) && step.Table.Name != ""
		if miss(step) >= farOffFactor && isWorse {
			worst = &steps[i]
		}
	}
	if worst != nil {
		findings = append(findings, fmt.Sprintf("%s was estimated at %.0f rows but gave %.0f. "+
			"Refresh the statistics (ANALYZE); if they are fresh, the filter's columns may be correlated.",
			strings.TrimSpace(worst.Operation+" "+worst.Table.String()), worst.EstimatedRows, worst.ActualRows))
	}
	return slices.Compact(findings), err
}

// miss is the factor by which a step's estimate was wrong, or zero if that does not matter.
func miss(step engine.PlanStep) float64 {
	low, high := min(step.EstimatedRows, step.ActualRows), max(step.EstimatedRows, step.ActualRows)
	if !step.Measured || high-low < farOffRows {
		return 0
	}
	return high / max(low, 1)
}

func (a Adviser) scanFindings(ctx context.Context, steps []engine.PlanStep, size Sizer) (findings []string, err error) {
	if !slices.ContainsFunc(steps, func(step engine.PlanStep) bool { return step.FullScan }) {
		return nil, nil
	}
	schema, err := a.schema(ctx)
	if err != nil {
		return nil, err
	}
	read := a.newReading(schema.Snapshot)
	if err := read.readMentions(ctx); err != nil {
		return nil, err
	}
	asked, err := read.outline(ctx)
	if err != nil {
		return nil, err
	}
	done := map[engine.Name]bool{}
	for _, step := range steps {
		if !step.FullScan || len(done) == maxMentions {
			continue
		}
		scanned, err := read.scanned(ctx, step.Table)
		if err != nil {
			return nil, err
		}
		if scanned == nil || done[scanned.Name] || scanned.Kind == engine.View {
			continue
		}
		done[scanned.Name] = true
		rows, err := size(ctx, scanned.Name)
		if err != nil {
			return nil, err
		}
		if rows < LargeTableRows {
			continue
		}
		remedy, matters := scanRemedy(schema, asked, scanned, step)
		if matters {
			name := schema.TableName(scanned.Name)
			findings = append(findings, fmt.Sprintf("Full scan of %s (%s)%s", name, describeSize(rows), remedy))
		}
	}
	return findings, nil
}

// scanRemedy returns the rest of a full scan's finding, or false for a scan that stops at the statement's limit.
func scanRemedy(
	schema overview.Schema, asked *outline, scanned *mention, step engine.PlanStep,
) (remedy string, matters bool) {
	// The plan's own filter sees through views and subqueries, but it leaves out joins, and not every plan has one.
	columns := indexColumns(scanned, planConditions(scanned.Table, step.Filter, schema.Dialect))
	if len(columns) == 0 && asked != nil {
		columns = indexColumns(scanned, asked.conditions)
	}
	switch {
	case len(columns) > 0:
		return filterAdvice(schema, scanned.Table, columns), true
	case asked == nil:
		return ".", true
	case len(asked.firstRowsBy) == 1 && columnIn(scanned, asked.firstRowsBy[0]) != "":
		columns = []string{columnIn(scanned, asked.firstRowsBy[0])}
		remedy = " to sort by " + schema.ColumnList(columns) + suggestion(schema, scanned.Table, columns)
		return remedy, servingIndex(scanned.Table, columns) == ""
	case step.Filter != "" || asked.filters:
		return ". No index is suggested: that takes a column compared with a value by =, IN or a range, " +
			"outside any function or OR.", true
	default:
		return ", since nothing filters it.", !asked.stopsEarly
	}
}

// scanned returns the table that a plan names, which may be by an alias, or one that only a view mentions.
func (r *reading) scanned(ctx context.Context, planned engine.Name) (*mention, error) {
	for _, m := range r.mentions {
		inSchema := planned.Schema == "" || m.Name.Schema == "" || planned.Schema == m.Name.Schema
		if m.goesBy(planned.Name) && inSchema || hasPart(m.Table, planned) {
			return m, nil
		}
	}
	if name, ok := r.listed.Find(planned); ok {
		table, err := r.table(ctx, name)
		return &mention{Table: table}, err
	}
	if !slices.ContainsFunc(r.mentions, func(m *mention) bool { return m.Kind == engine.View }) {
		return nil, nil
	}
	all, err := r.Catalog.Full(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(all.Tables, func(t engine.Table) bool { return hasPart(&t, planned) }); i >= 0 {
		return &mention{Table: &all.Tables[i]}, nil
	}
	return nil, nil
}

func hasPart(table *engine.Table, planned engine.Name) bool {
	return slices.ContainsFunc(table.Parts, func(part engine.Name) bool {
		return part.Name == planned.Name && (planned.Schema == "" || part.Schema == planned.Schema)
	})
}

// indexColumns orders a table's filtered columns as an index needs them: equalities, then one range.
// A join's columns count only if the table has no filter of its own and another table has.
func indexColumns(m *mention, conditions []condition) []string {
	var equal, ranged, joined []string
	filtered := false
	for _, c := range conditions {
		filtered = filtered || !c.joined && !c.ranged
		column := columnIn(m, c.Origin)
		switch {
		case column == "" || slices.Contains(equal, column):
		case !c.joined && !c.ranged:
			equal = append(equal, column)
		case !c.joined:
			ranged = append(ranged, column)
		case !c.ranged:
			joined = append(joined, column)
		}
	}
	if len(ranged) > 0 && !slices.Contains(equal, ranged[0]) {
		equal = append(equal, ranged[0])
	}
	if len(equal) == 0 && filtered {
		return joined[:min(len(joined), 1)]
	}
	return equal[:min(len(equal), maxIndexColumns)]
}

func describeSize(rows int64) string {
	if rows == LargeTableRows {
		return fmt.Sprintf("%d rows or more", rows)
	}
	return fmt.Sprintf("about %d rows", rows)
}

func filterAdvice(schema overview.Schema, table *engine.Table, columns []string) string {
	purpose := " to filter on " + schema.ColumnList(columns)
	if index := servingIndex(table, columns); index != "" {
		return purpose + ", although the index " + index + " covers it. " +
			"Many rows match, the value's type or collation differs, or the statistics are stale."
	}
	return purpose + suggestion(schema, table, columns)
}

func suggestion(schema overview.Schema, table *engine.Table, columns []string) string {
	return ". This index would serve it: " + createIndex(schema, table, columns)
}

// servingIndex returns the name of an index that serves columns, or nothing.
func servingIndex(table *engine.Table, columns []string) string {
	for _, index := range table.Indexes {
		if serves(index, columns) {
			return index.Name
		}
	}
	return ""
}

// serves reports whether an ordinary index starts with these columns, in any order.
func serves(index engine.Index, columns []string) bool {
	switch {
	case index.Invalid, index.Where != "", len(index.Columns) < len(columns):
		return false
	case index.Method != "" && len(index.Columns) > len(columns):
		return false
	}
	leading := index.Columns[:len(columns)]
	return !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(leading, column) })
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

func createIndex(schema overview.Schema, table *engine.Table, columns []string) string {
	base := "idx_" + notInName.ReplaceAllString(strings.ToLower(table.Name.Name+"_"+strings.Join(columns, "_")), "_")
	base = strings.ToValidUTF8(base[:min(len(base), maxIndexNameBytes)], "")
	name := base
	hasName := func(index engine.Index) bool { return strings.EqualFold(index.Name, name) }
	for n := 2; slices.ContainsFunc(table.Indexes, hasName); n++ {
		name = fmt.Sprint(base, n)
	}
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = schema.ColumnList([]string{column})
		declared := columnOf(table, column)
		if declared != nil && slices.Contains(schema.Dialect.PrefixIndexed, declared.Type) {
			parts[i] += "(100)"
		}
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		name = schema.Dialect.Quote(name)
	}
	return fmt.Sprintf("CREATE INDEX %s ON %s (%s)", name, schema.TableName(table.Name), strings.Join(parts, ", "))
}
