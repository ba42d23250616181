package views

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

// TestPages runs pages.test.mjs. ANYDB_TEST_WEB_TOOLS is the folder in which .ci/install-tools puts its npm packages.
func TestPages(t *testing.T) {
	chromium, chromiumErr := exec.LookPath(cmp.Or(os.Getenv("ANYDB_TEST_CHROMIUM"), "chromium"))
	node, nodeErr := exec.LookPath("node")
	if chromiumErr != nil || nodeErr != nil || os.Getenv("ANYDB_TEST_WEB_TOOLS") == "" {
		const needs = "this needs Chromium, Node.js and ANYDB_TEST_WEB_TOOLS"
		if strings.Contains(os.Getenv("ANYDB_TEST_REQUIRE"), "chromium") {
			t.Fatal(needs)
		}
		t.Skip(needs)
	}
	scripts, _ := filepath.Glob("*.mjs")
	for _, script := range scripts {
		_, _ = os.Stat(script) // This makes go test drop its cached result when the script changes.
	}
	cmd := exec.CommandContext(t.Context(), node, "--test", "--test-reporter=spec", "pages.test.mjs")
	cmd.Env = append(os.Environ(), "ANYDB_TEST_BINARY="+harness.Binary(t), "ANYDB_TEST_CHROMIUM="+chromium)
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}
