package journal

import (
	"errors"
	"os"
	"syscall"
)

// syncData syncs a file's bytes and length, but not its times. That spares the
// file system a commit of its own whenever the file has not grown.
func syncData(f *os.File) error {
	for {
		err := syscall.Fdatasync(int(f.Fd()))
		if !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}
