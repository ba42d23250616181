package enginetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog/catalogtest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// ImpactCases are statements on the tables app.orders and app.lines.
type ImpactCases struct {
	// Columns are those of both tables, each a name and then its type as the catalog gives it.
	Columns []string
	// Harmless statements run under every guard, and Destructive ones are always asked about.
	// Uncounted ones are not destructive, but are refused under a limit on rows.
	Harmless, Destructive, Uncounted []string
	// Changes maps a statement to what it does, in lower case, as in "update orders(total), delete lines".
	Changes map[string]string
	// Triggers maps the code of a trigger that fires on an insert into orders to what it does.
	// Code that cannot be followed adds "gap".
	Triggers map[string]string
}

// RunImpact checks what the guards on writes make of the cases. It needs no server.
func RunImpact(t *testing.T, d *engine.Dialect, cases ImpactCases) {
	t.Helper()
	judge := func(statements []string, destructive, uncounted bool) {
		for _, sql := range statements {
			im := assess(t, d, cases.Columns, "", sql)
			if im.Destructive.Applies() != destructive || !destructive && im.Uncounted.Applies() != uncounted {
				t.Errorf("%s\n is destructive: %q, and uncounted: %q", sql, im.Destructive, im.Uncounted)
			}
		}
	}
	judge(cases.Harmless, false, false)
	judge(cases.Destructive, true, false)
	judge(cases.Uncounted, false, true)
	for sql, want := range cases.Changes {
		equal(t, sql, strings.Join(changesOf(assess(t, d, cases.Columns, "", sql)), ", "), want)
	}
	for code, want := range cases.Triggers {
		changes := changesOf(assess(t, d, cases.Columns, code, "INSERT INTO orders VALUES (1)"))
		equal(t, code, strings.Join(changes[1:], ", "), want)
	}
}

type offline struct{ dialect *engine.Dialect }

func (o offline) Dialect() *engine.Dialect { return o.dialect }

func assess(t *testing.T, d *engine.Dialect, columns []string, trigger, sql string) impact.Impact {
	t.Helper()
	stmt, err := sqlscan.Parse(sql, d)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	orders := catalogtest.Table("app.orders", columns...)
	if trigger != "" {
		orders.Triggers = []engine.Trigger{{Name: "tr", Timing: "AFTER", Events: []string{"INSERT"}, Body: trigger}}
	}
	tables := []engine.Table{orders, catalogtest.Table("app.lines", columns...)}
	inspector := &catalogtest.Inspector{Catalog: engine.Catalog{SearchPath: []string{"app"}, Tables: tables}}
	reader := catalog.Reader{Inspector: inspector, Cache: catalog.NewCache()}
	im, err := impact.NewAssessor(offline{d}, reader).Assess(t.Context(), stmt)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return im
}

func changesOf(im impact.Impact) (changes []string) {
	for _, step := range im.Routes.Steps {
		change := fmt.Sprint(step.Event, " ", step.Name.Name)
		if step.Columns != nil {
			change += "(" + strings.Join(step.Columns, " ") + ")"
		}
		changes = append(changes, strings.ToLower(change))
	}
	if len(im.Routes.Gaps) > 0 {
		changes = append(changes, "gap")
	}
	return changes
}
