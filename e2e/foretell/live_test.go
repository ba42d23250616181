package foretell

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

// An outcome is what a statement did. Lock and Work are empty where they were not measured.
type outcome struct {
	Lock, Work, Error string
	Fails             bool
}

// compare reports whether the step gives a whole verdict, and fails the test on any part of one that is wrong.
func compare(t *testing.T, sql string, told step, did outcome) (settled bool) {
	t.Helper()
	differs := func(said, seen string) bool { return seen != "" && said != unknown && said != seen }
	wrong := told.Fails != nil && *told.Fails != did.Fails
	if wrong || !did.Fails && (differs(told.Lock, did.Lock) || differs(told.Work, did.Work)) {
		fails, _ := json.Marshal(told.Fails)
		t.Errorf("%s\n\tdid  %+v\n\ttold %s, %s, fails %s %s", sql, did, told.Lock, told.Work, fails,
			told.finding("fails").Summary)
	}
	return told.Fails != nil && (did.Fails || told.Lock != unknown && told.Work != unknown)
}

func TestRecordedCases(t *testing.T) {
	harness.EachEngine(t, func(t *testing.T, db *testdb.Database) {
		stock(t, db)
		client := start(t, db, nil)
		for _, line := range lines(t, "ddl.jsonl") {
			var recorded struct {
				Engine, SQL string
				outcome
			}
			if err := json.Unmarshal([]byte(line), &recorded); err != nil {
				t.Fatal(err)
			}
			if recorded.Engine != db.Config.Type {
				continue
			}
			told := explain(t, client, args{"sql": recorded.SQL})[0]
			if !compare(t, recorded.SQL, told, recorded.outcome) || told.Table != "sales" || told.Rows == nil {
				t.Errorf("%s: no whole verdict in %+v", recorded.SQL, told)
			}
		}
	}, pg, mysql, mariadb)
}

// A bench measures the last of some statements, and can undo them all.
type bench interface {
	measure(before []string, last, table string) outcome
	undo(script string)
}

func TestForecastsComeTrue(t *testing.T) {
	harness.EachEngine(t, func(t *testing.T, db *testdb.Database) {
		t.Parallel()
		b, family := newBench(t, db)
		client := start(t, db, nil)
		cases, settled := lines(t, "changes-"+family+".txt"), 0
		for _, line := range cases {
			script, mayDoubt := strings.CutPrefix(line, "? ")
			statements := strings.Split(strings.ReplaceAll(script, "; END", ";END"), "; ")
			steps := explain(t, client, args{"script": script})
			told, last := steps[len(steps)-1], len(statements)-1
			did := b.measure(statements[:last], statements[last], told.Table)
			if compare(t, script, told, did) {
				settled++
			} else if !mayDoubt {
				t.Errorf("%s: no whole verdict: %s", script, told.finding("unsettled").Summary)
			}
			if !did.Fails || last > 0 {
				b.undo(script)
			}
		}
		t.Logf("%d changes, %d with a whole verdict", len(cases), settled)
	})
}

func newBench(t *testing.T, db *testdb.Database) (b bench, family string) {
	switch db.Config.Type {
	case pg:
		stock(t, db)
		db.Exec(t, read(t, "wide-postgresql.sql"))
		return postgresBench{open(t, db)}, pg
	case sqlite:
		stock(t, db)
		s := open(t, db)
		s.run("PRAGMA foreign_keys = ON")
		return sqliteBench{s}, sqlite
	default:
		m := mysqlBench{open(t, db), lines(t, "wide-mysql.txt"), db.Config.Type == mariadb}
		m.undo(strings.Join(m.tables, " "))
		return m, mysql
	}
}

// postgresBench takes the lock from pg_locks, a new file for a rewrite, and rows that were read for a scan.
type postgresBench struct{ session }

func (b postgresBench) undo(string) {}

func (b postgresBench) measure(before []string, last, table string) (did outcome) {
	const family = `(SELECT $1::oid AS oid UNION SELECT inhrelid FROM pg_inherits WHERE inhparent = $1::oid
		UNION SELECT 'loose'::regclass) family`
	const files = "SELECT sum(pg_relation_filenode(oid)::int8) FROM " + family + " WHERE oid = ANY ($2::text::oid[])"
	const reads = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM " + family
	const locks = `SELECT string_agg(mode, ' ') FROM pg_locks WHERE relation = $1::oid AND pid = pg_backend_pid()`
	b.run("BEGIN")
	defer b.run("ROLLBACK")
	b.run(before...)
	oid := cmp.Or(b.value("SELECT to_regclass(NULLIF($1, ''))::oid", table), "0")
	members := b.value("SELECT array_agg(oid)::text FROM "+family, oid)
	oldFiles, oldReads, oldLocks := b.value(files, oid, members), b.value(reads, oid), b.value(locks, oid)
	if err := b.try(last); err != nil {
		return outcome{Fails: true, Error: err.Error()}
	}
	held := strings.Fields(b.value(locks, oid))
	for _, mode := range []string{"Access Share", "Row Share", "Row Exclusive", "Share Update Exclusive", "Share",
		"Share Row Exclusive", "Exclusive", "Access Exclusive"} {
		if oldLocks == "" && slices.Contains(held, strings.ReplaceAll(mode, " ", "")+"Lock") {
			did.Lock = strings.ToUpper(mode)
		}
	}
	switch {
	case regexp.MustCompile(`^(DROP|TRUNCATE|ANALYZE)|DETACH|vacant`).MatchString(last), slices.Contains(before, "TRUNCATE sales"):
	case b.value(files, oid, members) != oldFiles:
		did.Work = "rewrite"
	case b.value(reads, oid) != oldReads:
		did.Work = "scan"
	default:
		did.Work = "none"
	}
	return did
}

// sqliteBench sees only whether a statement fails.
type sqliteBench struct{ session }

func (b sqliteBench) undo(string) {}

func (b sqliteBench) measure(before []string, last, _ string) outcome {
	b.run("BEGIN")
	defer b.run("ROLLBACK")
	b.run(before...)
	if err := b.try(last); err != nil {
		return outcome{Fails: true, Error: err.Error()}
	}
	return outcome{}
}

// mysqlBench takes a new InnoDB table id for a rewrite and a new index id for a scan, and tries LOCK = NONE.
type mysqlBench struct {
	session
	tables []string
	maria  bool
}

func (b mysqlBench) undo(script string) {
	b.run("SET foreign_key_checks = 0, sql_mode = DEFAULT")
	script = strings.ReplaceAll(script, "owners", "owners pets")
	var makes []string
	for _, line := range slices.Backward(b.tables) {
		if name, statements, _ := strings.Cut(line, " "); strings.Contains(script, name) {
			b.run("DROP TABLE IF EXISTS " + name)
			makes = slices.Insert(makes, 0, statements)
		}
	}
	b.run(append(makes, "SET foreign_key_checks = 1")...)
}

func (b mysqlBench) newest(table string) (tableID, indexID string) {
	prefix := map[bool]string{false: "innodb_", true: "innodb_sys_"}[b.maria]
	both := b.value(fmt.Sprintf(`SELECT CONCAT(MAX(t.table_id), ' ', MAX(i.index_id))
		FROM information_schema.%stables t JOIN information_schema.%sindexes i USING (table_id)
		WHERE t.name = CONCAT(DATABASE(), '/', ?) OR t.name LIKE CONCAT(DATABASE(), '/', ?, '#%%')`, prefix, prefix), table, table)
	tableID, indexID, _ = strings.Cut(both, " ")
	return tableID, indexID
}

func (b mysqlBench) measure(before []string, last, table string) (did outcome) {
	b.run(before...)
	oldTable, oldIndex := b.newest(table)
	var err error
	switch {
	case regexp.MustCompile(`LOCK|ALGORITHM|PARTITION|RENAME TO`).MatchString(last):
	case strings.HasPrefix(last, "ALTER"):
		did.Lock, err = "NONE", b.try(last+", LOCK = NONE")
	case strings.Contains(last, "INDEX") && strings.HasPrefix(last, "CREATE"):
		did.Lock, err = "NONE", b.try(last+" LOCK = NONE")
	}
	if err != nil {
		did.Lock = "SHARED"
	}
	if did.Lock != "NONE" {
		if err := b.try(last); err != nil {
			return outcome{Fails: true, Error: err.Error()}
		}
	}
	newTable, newIndex := b.newest(table)
	switch {
	case oldTable == "" || newTable == "" || strings.HasPrefix(last, "RENAME") || strings.Contains(last, " PARTITION "):
	case newTable != oldTable:
		did.Work = "rewrite"
	case len(newIndex) > len(oldIndex) || len(newIndex) == len(oldIndex) && newIndex > oldIndex:
		did.Work = "scan"
	default:
		did.Work = "none"
	}
	return did
}
