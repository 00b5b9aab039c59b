//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

// InOwnGroup keeps the terminal's Ctrl-C from a command, and has the end of its context send the signal to it and its children.
func InOwnGroup(cmd *exec.Cmd, signal syscall.Signal) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		if syscall.Kill(-cmd.Process.Pid, signal) != nil {
			return os.ErrProcessDone
		}
		return nil
	}
}
