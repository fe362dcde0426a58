//go:build !unix

package journal

import (
	"io/fs"
	"os"
)

// copyOwner does nothing where a new file takes its access rights from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
