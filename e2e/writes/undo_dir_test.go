package writes

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

func TestUndoDirIsSharedAndGuarded(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		dir := filepath.Join(t.TempDir(), "undo")
		with := func(name, value string) harness.Env { return harness.Env{"UNDO_DIR": dir, name: value} }
		first, unchanged := s.start(t, with("UNDO", "on")), s.keep(t)
		id := write(t, first, "UPDATE items SET price = 0")
		first.Signal(t, os.Kill)

		s.start(t, with("PERMISSION_MODE", "readonly")).Fail(t, "refused", "undo", id)
		s.start(t, with("MAX_AFFECTED_ROWS", "149")).Fail(t, "unexpected_row_count", "undo", id)
		s.start(t, with("UNDO_KEEP_HOURS", "0.0000001")).Fail(t, "not_found", "undo", id)
		s.start(t, with("DB_URL", harness.NewDatabase(t, s.engine).URL())).Fail(t, "not_found", "undo", id)
		p, asking := &person{}, s.options(with("CONFIRM_WRITES", "destructive"))
		asking.Client, asking.Protocol = p.client(), stateful
		careful := harness.Start(t, asking)
		asked := p.during(decline, func() { careful.Fail(t, "refused", "undo", id) })
		contains(t, strings.Join(asked, ""), "In items it updates 150 rows.")
		s.Await(t, "150", "SELECT count(*) FROM items WHERE price = 0")

		// Two terminals race for it.
		var outputs [2]harness.Output
		var racing sync.WaitGroup
		for i := range outputs {
			options := s.options(with("UNDO", "on"))
			options.Args = []string{"call", "undo", "id=" + id["id"].(string)}
			racing.Go(func() { outputs[i] = harness.Run(t, options, "") })
		}
		racing.Wait()
		if (outputs[0].Status == 0) == (outputs[1].Status == 0) {
			t.Errorf("want one success: %+v", outputs)
		}
		unchanged()
	}, sqlite, pg)
}

func TestAFolderThatFailsCostsOnlyTheUndo(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		dir, remove := filepath.Join(t.TempDir(), "undo"), args{"sql": "DELETE FROM notes"}
		on := s.start(t, harness.Env{"UNDO_DIR": dir})
		required := s.start(t, harness.Env{"UNDO_DIR": dir, "UNDO": "required"})
		if err := os.Remove(dir); err != nil {
			t.Fatal(err)
		}
		required.Fail(t, "refused", "execute", remove)
		s.Await(t, "3", "SELECT count(*) FROM notes")
		contains(t, on.OK(t, "execute", remove).String("undoUnavailable"), "UNDO_DIR")
		s.Await(t, "0", "SELECT count(*) FROM notes")
	}, sqlite)
}

func TestNoUndoIsOfferedThatNobodyCouldAskFor(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		const remove = "DELETE FROM notes WHERE item = 1"
		once := s.options(nil)
		once.Args = []string{"call", "execute", "sql=" + remove}
		contains(t, harness.Reply{Text: harness.Run(t, once, "").Stdout}.String("undoUnavailable"), "UNDO_DIR")

		// A config file from before there was such a tool may have used its name.
		config, named := filepath.Join(t.TempDir(), "config.toml"), s.options(nil)
		if err := os.WriteFile(config, []byte("[queries.undo]\nsql = 'SELECT 7 AS n'\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		named.Args = []string{"--config", config}
		shadowed := harness.Start(t, named)
		shadowed.OK(t, "undo", nil).Want(t, "rows", `[{"n":7}]`)
		for _, client := range []*harness.Client{shadowed, s.start(t, harness.Env{"TOOLS": "execute"})} {
			contains(t, client.OK(t, "execute", args{"sql": remove}).String("undoUnavailable"), "does not offer")
		}
	}, sqlite)
}

func TestCallersUndoOnlyTheirOwnWrites(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		const ann, bob = "ann-0123456789abcdef0123456789", "bob-0123456789abcdef0123456789"
		config := filepath.Join(t.TempDir(), "config.toml")
		text := "[tokens.ann]\ntoken = '" + ann + "'\n[tokens.bob]\ntoken = '" + bob + "'\n" +
			"[queries.clear]\nsql = 'DELETE FROM notes'\nwrite = true\ndescription = 'Clears the notes'\n"
		if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		options := s.options(nil)
		options.Args = []string{"--config", config}
		server, unchanged := harness.StartHTTP(t, options), s.keep(t)
		anns, bobs := server.Connect(t, ann, harness.Options{}), server.Connect(t, bob, harness.Options{})
		id := args{"id": anns.OK(t, "clear", nil).String("undoId")}
		bobs.OK(t, "undo", nil).Want(t, "writes", "[]")
		bobs.Fail(t, "not_found", "undo", id)
		anns.OK(t, "undo", id)
		unchanged()
	}, sqlite)
}
