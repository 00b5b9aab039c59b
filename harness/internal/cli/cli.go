// Package cli is the seatrial command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	_ "github.com/seatrial/seatrial/harness/internal/cli/untranslated" // for a quicker start
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/report"
)

// exitStatus is an error that has been told already, and only sets the status.
type exitStatus int

const (
	statusMissed       exitStatus = 1
	statusError        exitStatus = 2
	statusInconclusive exitStatus = 3
	statusInterrupted  exitStatus = 130
)

// exitStatuses is for the help of check.
const exitStatuses = "The exit status is 0 if the chart passes, 1 if it fails, 2 if seatrial could not do its work,\nand 3 if the result is inconclusive."

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

var errInterrupted = fmt.Errorf("interrupted: %w", context.Canceled)

// Main runs the command and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	defer redact.Watch()()
	ctx, stop := interruptible(stderr)
	defer stop()
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)

	status, told := errors.AsType[exitStatus](err)
	if err != nil && !told {
		if status = statusError; !errors.Is(err, context.Canceled) {
			fmt.Fprint(stderr, report.Lines("seatrial: "+redact.Unattributed(err.Error())))
		}
	}
	if ctx.Err() != nil {
		status = statusInterrupted
	}
	return int(status)
}

// interruptible gives a context that the first signal ends. A second leaves at once.
func interruptible(stderr io.Writer) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that goes away, as in "seatrial run | head", must not end us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		if _, open := <-signals; !open {
			return
		}
		fmt.Fprintln(stderr, "Interrupted: cleaning up. Interrupt again to leave at once.")
		cancel(errInterrupted)
		if _, open := <-signals; open {
			os.Exit(int(statusInterrupted))
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel(nil)
	}
}

func newRoot() *cobra.Command {
	var verbose bool
	root := &cobra.Command{
		Use:   "seatrial",
		Short: "Test a Helm chart's lifecycle under Helm 3, Helm 4, Flux and Argo CD",
		Long: "seatrial deploys a chart to a kind cluster with Helm 3, Helm 4, Flux and Argo CD.\n" +
			"It reports what each engine claimed, what really happened, and why.\n\nTo start, run: seatrial check ./chart\n\n" +
			"You can also set a flag with an environment variable. For example, SEATRIAL_STAND_IN=true sets --stand-in.",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := flagbind.FromEnvironment(command.Flags())
			if offline, _ := command.Flags().GetBool("offline"); offline {
				context.AfterFunc(command.Context(), script.StayOffline())
				err = errors.Join(err, gitrepo.StayOffline())
			}
			routeLibraryLogs(verbose, command.ErrOrStderr())
			return err
		},
	}
	root.PersistentFlags().BoolVarP(&verbose, "verbose", "v", false, "Also show the findings that scenarios expect, and the logs of libraries.")
	root.AddCommand(newCheck(), newLint(), newPlan(), newBisect(), newDiagnose(), newRun(), newInit(), newList(), newExplain(), newReport(), newSchema(), newCluster(), newDoctor(), newVersion())
	offerCompletions(root)
	groupFlags(root)
	return root
}

func routeLibraryLogs(verbose bool, stderr io.Writer) {
	handler := slog.DiscardHandler
	if verbose {
		handler = slog.NewTextHandler(stderr, &slog.HandlerOptions{ReplaceAttr: redact.LogAttribute})
	}
	slog.SetDefault(slog.New(handler))
	log.SetFlags(0)
	klog.SetLogger(logr.FromSlogHandler(handler))
	controllerlog.SetLogger(logr.FromSlogHandler(handler))
}
