package imports_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/imports"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, s *settings.Settings, name string) string {
	file, err := imports.Open(s, name)
	if refusal, ok := errors.AsType[*engine.Error](err); ok {
		return string(refusal.Code)
	} else if err != nil {
		return err.Error()
	}
	defer file.Close()
	text, err := io.ReadAll(file.Text(t.Context()))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func TestOnlyFilesInsideTheFoldersAreRead(t *testing.T) {
	top := t.TempDir()
	s := &settings.Settings{ImportDir: filepath.Join(top, "in"), ExportDir: filepath.Join(top, "out")}
	for name, content := range map[string]string{
		"in/a": "a", "in/sub/b": "b", "out/a": "shadowed", "out/c": "c", "secret": "s", "in/huge": "",
		"in/bom": "\ufeffé", "in/le": "\xff\xfe\xe9\x00", "in/be": "\xfe\xff\x00\xe9", "in/raw": "\x80\xff",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(top, name), []byte(content), 0o600))
	}
	must(t, os.Truncate(filepath.Join(s.ImportDir, "huge"), imports.MaxBytes+1))
	cases := map[string]string{
		"a": "a", "./sub/b": "b", "c": "c", filepath.Join(s.ExportDir, "a"): "shadowed",
		"bom": "é", "le": "é", "be": "é", "raw": "\x80\xff",
		"../secret": "refused", filepath.Join(top, "secret"): "refused", "": "refused",
		"none": "not_found", "sub": "invalid_argument", "huge": "invalid_argument",
	}
	for link, to := range map[string][2]string{
		"near": {"sub/b", "b"}, "up": {"../secret", "refused"}, "far": {filepath.Join(top, "secret"), "refused"},
		"dangling": {"../none", "refused"},
	} {
		if os.Symlink(to[0], filepath.Join(s.ImportDir, link)) == nil {
			cases[link] = to[1]
		}
	}
	for name, want := range cases {
		if got := read(t, s, name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
	if got := read(t, &settings.Settings{}, "a"); got != "refused" {
		t.Errorf("with no folder: got %q", got)
	}
}

func TestASecondReadingGivesNoChangedByte(t *testing.T) {
	s := &settings.Settings{ImportDir: t.TempDir()}
	path, content := filepath.Join(s.ImportDir, "f"), strings.Repeat("a", 700_000)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := imports.Open(s, "f")
	must(t, err)
	defer file.Close()
	digest, err := file.SHA256(t.Context())
	must(t, err)
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(content))); digest != want {
		t.Errorf("got the digest %s, want %s", digest, want)
	}
	for _, changed := range []string{content[:600_000] + "b" + content[600_001:], content[:10]} {
		must(t, os.WriteFile(path, []byte(changed), 0o600))
		text, err := io.ReadAll(file.Text(t.Context()))
		if err == nil || strings.Contains(string(text), "b") {
			t.Errorf("read %d bytes of a changed file, and then %v", len(text), err)
		}
	}
}
