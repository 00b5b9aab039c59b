// Bench measures seatrial beside chart-testing, Helm and kind, and prints the table of docs/performance.md.
// make bench runs it from the checkout's root, with those programs on the PATH. Its arguments choose among the measures.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/seatrial/seatrial/harness/internal/suggest"
)

type measure struct {
	name string
	// kept marks one that needs a kept cluster. The others need the machine to themselves.
	kept bool
	take func(context.Context) ([]row, error)
}

var measures = []measure{
	{"lint", false, lint},
	{"explore", false, explore},
	{"plan", false, plan},
	{"boot", false, boot},
	{"turns", false, turns},
	{"catalogue", false, catalogue},
	{"e2e", false, warmE2E},
	{"cold", false, coldE2E},
	{"stuck", true, stuck},
	{"sound", true, sound},
	{"upgrade", true, upgrade},
	{"share", true, share},
	{"size", true, size},
}

// scratch is a folder that lasts as long as the measures.
var scratch string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, wanted []string) (err error) {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return suggest.Unknown("measure", name, names)
		}
	}
	if scratch, err = os.MkdirTemp("", "seatrial-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if len(wanted) == 0 || slices.ContainsFunc(wanted, usesCluster) {
		if status, err := seatrial("cluster", "status").Output(ctx); err != nil || !strings.HasPrefix(status, "No cluster") {
			return errors.Join(err, errors.New("a kept cluster would share the processors: remove it first, with seatrial cluster down"))
		}
		defer func() { err = errors.Join(err, takeDown(ctx)) }()
	}

	fmt.Println("| work | seatrial | beside | target | met |\n|---|---|---|---|---|")
	var warm bool
	for _, m := range measures {
		if len(wanted) > 0 && !slices.Contains(wanted, m.name) {
			continue
		}
		if m.kept && !warm {
			if warm, err = true, warmUp(ctx); err != nil {
				return err
			}
		}
		rows, err := m.take(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return nil
}

func usesCluster(measure string) bool {
	return !slices.Contains([]string{"lint", "explore", "plan"}, measure)
}

// warmUp keeps a cluster with every engine started, and points the other programs at it.
func warmUp(ctx context.Context) error {
	if err := seatrial("cluster", "up").Run(ctx); err != nil {
		return err
	}
	if err := seatrial("check", soundChart, "--steps", "install").Run(ctx); err != nil {
		return err
	}
	return useKept(ctx)
}

func useKept(ctx context.Context) error {
	kubeconfig, err := seatrial("cluster", "kubeconfig").Output(ctx)
	if err != nil {
		return err
	}
	return os.Setenv("KUBECONFIG", kubeconfig)
}

func takeDown(ctx context.Context) error {
	return seatrial("cluster", "down").Run(context.WithoutCancel(ctx))
}
