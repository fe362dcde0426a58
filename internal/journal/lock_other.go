//go:build !unix || aix || solaris

package journal

import "os"

// Without flock, only the lock file keeps a second opener out.

func lockFile(*os.File) error { return nil }

func unlockFile(*os.File) {}
