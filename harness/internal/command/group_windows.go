package command

import (
	"os/exec"
	"syscall"
)

// InOwnGroup keeps the console's Ctrl-C from a command. Windows has no signals, so the end of its context kills it, and it alone.
func InOwnGroup(cmd *exec.Cmd, _ syscall.Signal) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
