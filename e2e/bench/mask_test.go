package bench

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

var mostTables = flag.Int("tables", 20_000, "the larger number of tables among which a masked row is read")

// BenchmarkMask reads one row, of which a column is masked, among ever more tables.
// Its ratio is to the same read with no mask. The servers that follow have no masks, and are there for scale.
func BenchmarkMask(b *testing.B) {
	masked, plain := ours(b, harness.Env{"MASK_COLUMNS": "items.name"}), ours(b, nil)
	masked.Name, plain.Name = "Under a mask", "No mask"
	servers := []server{masked, plain}
	for _, s := range contenders(b)[1:] {
		if s.HTTP != nil {
			s.noRival = true
			servers = append(servers, s)
		}
	}
	for _, name := range allEngines {
		b.Run(name, func(b *testing.B) {
			db := newRows(b, name, 10*rowCap)
			c := &comparison{t: b, rows: db.Config, maxCalls: 1000, maxTime: time.Second / 4}
			c.servers = servers
			counts := []int{0, 2000, *mostTables}
			var rows []string
			for i, count := range slices.Compact(counts)[1:] {
				addTables(b, db, counts[i], count)
				rows = append(rows, fmt.Sprintf("One row among %d tables, ms", count))
				for c.round = range *rounds {
					c.reads(servers, []read{{"warming up", 10 * rowCap, 1}, {rows[i], 10 * rowCap, 1}})
				}
			}
			fmt.Printf("\n%s\n", c.table(name, rows))
			b.ReportMetric(0, "ns/op")
		})
	}
}
