// Withservers runs a command with one PostgreSQL, MySQL and MariaDB server, which its test binaries then share:
//
//	go run ./e2e/cmd/withservers go test work
//
// The servers end with it, however it ends.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/mysqltest"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/postgrestest"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: withservers COMMAND [ARGUMENT...]")
	}
	variables, err := lendAll(postgrestest.Lend, mysqltest.MySQL.Lend, mysqltest.MariaDB.Lend)
	if err != nil {
		log.Fatal(err)
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Env = append(os.Environ(), variables...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s: %v", os.Args[1], err)
	}
}

// lendAll starts the servers side by side.
func lendAll(lenders ...func() ([]string, error)) ([]string, error) {
	variables := make([][]string, len(lenders))
	errs := make([]error, len(lenders))
	var starting sync.WaitGroup
	for i, lend := range lenders {
		starting.Go(func() { variables[i], errs[i] = lend() })
	}
	starting.Wait()
	return slices.Concat(variables...), errors.Join(errs...)
}
