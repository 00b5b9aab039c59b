// Package actor is the small program that fixture pods and the chart server run.
//
// It uses the standard library alone, so that an installed seatrial can build it
// from Source with no download.
package actor

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A role is one thing that the actor can do. It returns when it is done or ctx ends.
type role func(ctx context.Context, args []string, out io.Writer) error

func roles() map[string]role {
	return map[string]role{
		"admit":     admit,
		"ask":       askServices,
		"await-job": awaitJob,
		"charts":    serveCharts,
		"create":    create,
		"declare":   declare,
		"dial":      dial,
		"gate":      gate,
		"look":      look,
		"reconcile": reconcile,
		"seed":      seed,
		"serve":     serveApp,
		"stand-in":  standIn,
		"validate":  validate,
		"webhook":   webhook,
		"work":      work,
	}
}

// Main plays the role named by args[0] and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := play(ctx, args, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "actor:", err)
		return 1
	}
	return 0
}

func play(ctx context.Context, args []string, out io.Writer) error {
	known := roles()
	if len(args) == 0 || known[args[0]] == nil {
		return fmt.Errorf("name a role: %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return known[args[0]](ctx, args[1:], out)
}

// parseTarget parses flags that are followed by exactly one argument, and returns it.
func parseTarget(flags *flag.FlagSet, args []string, what string) (string, error) {
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if flags.NArg() != 1 {
		return "", fmt.Errorf("%s takes one %s", flags.Name(), what)
	}
	return flags.Arg(0), nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
