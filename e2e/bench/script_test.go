package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

var scriptFile = flag.String("script", "", "a script to time, in place of a dump of generated rows")

// BenchmarkScript runs a file with the stock client and with the call command, each from the start of its process.
// It fails if they leave different databases, or if the call takes more than twice as long.
func BenchmarkScript(b *testing.B) {
	for _, name := range []string{harness.SQLite, harness.PostgreSQL, harness.MySQL, harness.MariaDB} {
		b.Run(name, func(b *testing.B) {
			path, err := filepath.Abs(*scriptFile)
			if err != nil {
				b.Fatal(err)
			}
			if *scriptFile == "" {
				path = dumpOfSales(b, name)
			}
			var theirs, ours []time.Duration
			for b.Loop() {
				stock, own := raceStock(b, name, path)
				theirs, ours = append(theirs, stock), append(ours, own)
			}
			// The best of each is the least disturbed by other work.
			ratio := slices.Min(ours).Seconds() / slices.Min(theirs).Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(slices.Min(theirs).Milliseconds()), "stock-ms")
			b.ReportMetric(float64(slices.Min(ours).Milliseconds()), "ms")
			b.ReportMetric(ratio, "times")
			if ratio > 2 {
				b.Errorf("it took %v, and the stock client %v", slices.Min(ours), slices.Min(theirs))
			}
		})
	}
}

func raceStock(b *testing.B, engineName, path string) (stock, own time.Duration) {
	want, got := harness.NewDatabase(b, engineName), harness.NewDatabase(b, engineName)
	command := harness.Command(b, harness.Options{
		Args: []string{"call", "transaction", "file=" + path}, AsReleased: true,
		Env: harness.Env{"DB_URL": got.URL(), "PERMISSION_MODE": "full", "IMPORT_DIR": filepath.Dir(path)},
	})
	start := time.Now()
	harness.RunStock(b, want, path)
	stock, start = time.Since(start), time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	own = time.Since(start)
	if harness.Content(b, want) != harness.Content(b, got) {
		b.Error("the databases differ")
	}
	return stock, own
}

// dumpOfSales returns the path of a dump of ten tables with 2,000 rows each.
func dumpOfSales(b *testing.B, engineName string) string {
	db := harness.NewDatabase(b, engineName)
	for table := range 10 {
		addSales(b, db, fmt.Sprintf("sales_%d", table))
	}
	path := filepath.Join(b.TempDir(), "dump.sql")
	if err := os.WriteFile(path, []byte(harness.Dump(b, db)), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

func addSales(b *testing.B, db *testdb.Database, table string) {
	rows := make([]string, 2000)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, %d, 'It''s sale number %d', %d.99)", i, i%97, i, i%500)
	}
	db.Exec(b, "CREATE TABLE "+table+" (id int PRIMARY KEY, customer int, note varchar(60), price numeric(9, 2))",
		"CREATE INDEX by_customer_"+table+" ON "+table+" (customer)", "INSERT INTO "+table+" VALUES "+strings.Join(rows,
			", "))
}
