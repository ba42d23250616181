//go:build !unix || aix || solaris

package export

import "os"

func claim(*os.File) bool { return false }
