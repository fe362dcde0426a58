package redisproc

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a test that panics or times out from leaving its server.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
