// Package harness builds the server and drives it as its users do: over stdio, over HTTP and from a shell.
// It needs no TestMain.
package harness

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// MainPackage is the import path of the binary.
const MainPackage = "github.com/any-db-mcp/any-db-mcp/server/cmd/any-db-mcp"

// raceFolder holds the build with the race detector.
const raceFolder = "race"

var (
	findRoot = sync.OnceValues(func() (string, error) {
		goMod, err := exec.Command("go", "env", "GOMOD").Output()
		return filepath.Dir(filepath.Dir(strings.TrimSpace(string(goMod)))), err
	})
	// builds maps a variant to its func() (string, error).
	builds sync.Map
)

// Root returns the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatalf("go env GOMOD: %v", err)
	}
	return root
}

// Go returns a go command that sees the workspace and builds without cgo, as releases do.
func Go(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	root := Root(t)
	cmd := exec.Command("go", args...)
	cmd.Dir = root
	flags := "-buildvcs=false"
	if strings.Contains(os.Getenv("GOFLAGS"), "-trimpath") {
		flags += " -trimpath" // Without it, nothing that has been compiled so far could be used.
	}
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS="+flags, "GOWORK="+filepath.Join(root, "go.work"))
	return cmd
}

// Binary returns the path of the server as built with these tags, building it on first use.
func Binary(t testing.TB, tags ...string) string {
	t.Helper()
	return variant{tags: strings.Join(tags, ",")}.binary(t)
}

// A variant is a way to build the server.
type variant struct {
	tags string
	race bool
}

// variant has the race detector if ANYDB_TEST_RACE=1, unless the test needs the server as it is released.
func (o Options) variant() variant {
	race := os.Getenv("ANYDB_TEST_RACE") == "1" && !o.AsReleased && len(o.Tags) == 0
	return variant{tags: strings.Join(o.Tags, ","), race: race}
}

func (v variant) binary(t testing.TB) string {
	t.Helper()
	once, _ := builds.LoadOrStore(v, sync.OnceValues(func() (string, error) { return v.build(t) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatalf("building the server: %v", err)
	}
	return path
}

// build keeps its result in e2e/.bin, where other packages and later runs find it up to date.
func (v variant) build(t testing.TB) (string, error) {
	folder := cmp.Or(v.tags, "full")
	if v.race {
		folder = raceFolder
	}
	path := filepath.Join(Root(t), "e2e", ".bin", folder, "any-db-mcp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	watchSources(Root(t))
	// Another package's tests may be running the file, so it is replaced in one step.
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	_ = os.Link(path, draft) // If this is current, go build leaves it; if it is missing, go build links anew.
	cmd := Go(t, "build", fmt.Sprintf("-race=%t", v.race), "-tags", v.tags, "-o", draft, MainPackage)
	if v.race {
		cmd.Env = append(cmd.Env, "CGO_ENABLED=1")
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, os.Rename(draft, path)
}

// watchSources makes go test drop a cached result when the server's sources change. It tracks the folders
// that a test opens, but only inside the test's own module, so they are opened through links there.
func watchSources(root string) {
	modules, _ := filepath.Glob(filepath.Join(root, "*", "go.mod"))
	for _, goMod := range modules {
		name := filepath.Base(filepath.Dir(goMod))
		if name == "e2e" {
			continue
		}
		link := filepath.Join(root, "e2e", ".bin", name)
		if err := os.Symlink(filepath.Join("..", "..", name), link); err == nil || errors.Is(err, fs.ErrExist) {
			_ = fs.WalkDir(os.DirFS(link), ".", func(string, fs.DirEntry, error) error { return nil })
		}
	}
}
