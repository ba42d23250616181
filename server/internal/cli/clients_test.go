package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

func TestSnippets(t *testing.T) {
	t.Chdir(t.TempDir())
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	file := writeFile(t, absolute("c.toml"), "[connections.a]\nurl = 'mysql://u:${PW}@h'")
	sh := shell{env: []string{"PW=s3cret", "PERMISSION_MODE=readonly"}}
	for name, c := range map[string]struct {
		section, transport string
		decode             func([]byte, any) error
	}{
		"claude-desktop": {"mcpServers", "", json.Unmarshal},
		"cursor":         {"mcpServers", "stdio", json.Unmarshal},
		"vscode":         {"servers", "stdio", json.Unmarshal},
		"codex":          {"mcp_servers", "", toml.Unmarshal},
	} {
		var got map[string]map[string]launchCommand
		printed := sh.run(t, "config", name, "--config=c.toml", "--export-dir=out", "shop.db").want(0, "replace each")
		if err := c.decode([]byte(printed.stdout), &got); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want := launchCommand{c.transport, binary, []string{"--config", file}, map[string]string{
			"PW": blank, "PERMISSION_MODE": "readonly",
			"DB_URL": filepath.Join(filepath.Dir(file), "shop.db"), "EXPORT_DIR": filepath.Join(filepath.Dir(file), "out"),
		}}
		if diff := cmp.Diff(want, got[c.section][serverName]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	shell{}.run(t, "config", "claude-code", "--demo", "--hide-tables=a_*").
		want(0, "claude mcp add --env 'HIDE_TABLES=a_*' --transport stdio any-db -- ", " --demo\n")
}

func TestSnippetsHoldNoPassword(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app@h/d?sslmode=require":     "postgres://app@h/d?sslmode=require",
		"postgres://app:a@s3cret/#@h:5432/d":     "postgres://app@h:5432/d",
		"postgres://h:5432/d?user=a@b&x=s3cret":  blank,
		"jdbc:mysql://h/d?password=s3cret":       blank,
		"Server=h;PWD = s3cret":                  blank,
		"app:s3cret@tcp(h)/d":                    blank,
		"jdbc:oracle:thin:scott/s3cret@//h/d":    blank,
		"oracle://scott/s3cret@h/d":              blank,
		"mysql://app:s3cret":                     blank,
		"Server=h;Initial Catalog=d;User ID=app": "Server=h;Initial Catalog=d;User ID=app",
	} {
		env := map[string]string{}
		addURL(env, text)
		if cut := want != text && want != blank; env["DB_URL"] != want || cut != (env["DB_PASSWORD"] == blank) {
			t.Errorf("%s gave %v", text, env)
		}
	}
	got := shell{env: []string{"DB_HOST=h", "DB_PASSWORD=s3cret", "MCP_AUTH_TOKEN=s3cret"}}.run(t, "config", "cursor").want(0)
	if !strings.Contains(got.stdout, `"DB_PASSWORD": "`+blank) {
		t.Errorf("got %s", got.stdout)
	}
}
