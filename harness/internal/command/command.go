// Package command runs other programs, and stops them with their children when asked to.
package command

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a cancelled program may take to clean up after itself.
	stopGrace = 10 * time.Second
	// toldLines is how much of a failed program's standard error its error quotes.
	toldLines = 15
)

// Command is one run of a program.
type Command struct {
	Name   string
	Args   []string
	Dir    string
	Env    []string // added to this process's environment
	Stdin  io.Reader
	Stdout io.Writer
}

// New describes a run of the named program.
func New(name string, args ...string) Command {
	return Command{Name: name, Args: args}
}

// Run waits for the program. Its error quotes the end of the program's standard error,
// or wraps ctx's error if ctx ended first.
func (c Command) Run(ctx context.Context) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	// In a group of its own, a clean-up command survives the terminal's Ctrl-C,
	// and cancelling reaches every child.
	InOwnGroup(cmd, syscall.SIGTERM)
	cmd.WaitDelay = stopGrace

	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", c.Name, ctx.Err())
	case stderr.Len() == 0:
		return fmt.Errorf("%s: %w", c.Name, err)
	default:
		return fmt.Errorf("%s: %w: %s", c.Name, err, LastLines(stderr.String()))
	}
}

// Output runs the program and returns what it printed, without surrounding space.
func (c Command) Output(ctx context.Context) (string, error) {
	var stdout bytes.Buffer
	c.Stdout = &stdout
	err := c.Run(ctx)
	return strings.TrimSpace(stdout.String()), err
}

// LastLines returns the end of a program's output, where the cause of a failure usually is.
func LastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-toldLines):], "\n")
}
