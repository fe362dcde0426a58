//go:build unix

package journal

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives f the owner and the group of another file, as far as this
// process may.
func copyOwner(f *os.File, from fs.FileInfo) {
	const unchanged = -1
	if stat, ok := from.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(unchanged, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), unchanged)
	}
}
