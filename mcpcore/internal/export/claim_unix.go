//go:build unix && !aix && !solaris

package export

import (
	"os"
	"syscall"
)

// claim locks a file until it is closed or the process dies, and reports whether it was free.
func claim(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
