package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/runs"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

const closeLimit = time.Minute

// session is what the commands that make runs have in common.
type session struct {
	cluster env.Options
	runs    batch.Options
	outputs outputs
}

func (s *session) bind(command *cobra.Command) {
	flagbind.Bind(command.Flags(), &s.cluster)
	flagbind.Bind(command.Flags(), &s.runs)
	bindAllBut(command, &s.outputs, "report-lcov")
}

// run makes the runs, reports on them, and cleans up. With no error, there is a report.
func (s *session) run(command *cobra.Command, run func(*env.Environment, *batch.Batch) (*result.Report, error)) (*result.Report, error) {
	sink := report.NewProgress(command.ErrOrStderr())
	on, err := env.New(s.cluster, sink)
	if err := errors.Join(err, s.outputs.check()); err != nil {
		return nil, err
	}
	b := runs.NewBatch(on, sink, s.runs, givenFlags(command, shapesARun))
	found, err := run(on, b)
	if out := command.OutOrStdout(); found != nil {
		fmt.Fprintln(out)
		found.Notes = report.Notes(found)
		tellKept(out, found, on.IsExisting())
		if err = errors.Join(err, s.outputs.write(command, found)); !found.Interrupted {
			sink.Quiet()
		}
	}
	err = closeAfter(command.Context(), errors.Join(err, b.AwaitGone(command.Context())), on.Close)
	if err == nil && on.IsExisting() && found.Kubernetes != "" && !slices.ContainsFunc(found.Runs, func(run result.Run) bool { return run.Skipped == "" }) {
		err = errors.New("nothing could be run on this cluster")
	}
	return found, err
}

// closeAfter cleans up even if ctx has ended, and returns the errors of both the runs and the clean-up.
func closeAfter(ctx context.Context, runErr error, cleanUp func(context.Context) error) error {
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeLimit)
	defer cancel()
	closeErr := cleanUp(closing)
	// Main says nothing of an error that is an interrupt, and so would say nothing of the clean-up's.
	if closeErr != nil && errors.Is(runErr, context.Canceled) {
		return closeErr
	}
	return errors.Join(runErr, closeErr)
}

// statusOf is nil for status 0.
func statusOf(found *result.Report) error {
	some := func(test func(result.Run) bool) bool { return slices.ContainsFunc(found.Runs, test) }
	switch {
	case some(func(run result.Run) bool { return run.Error != "" }):
		return statusError
	case some(func(run result.Run) bool { return !run.Passed() && run.Skipped == "" }):
		return statusMissed
	case found.Kind != result.RunReport && some(report.IsInconclusive),
		found.Kind == result.RunReport && some(func(run result.Run) bool { return run.Skipped != "" }):
		return statusInconclusive
	}
	return nil
}

func tellKept(out io.Writer, found *result.Report, existing bool) {
	kept := slices.DeleteFunc(slices.Clone(found.Runs), func(run result.Run) bool { return !run.Kept })
	if len(kept) == 0 {
		return
	}
	fmt.Fprint(out, "Left in place. To look:\n")
	if !existing {
		fmt.Fprint(out, "  export KUBECONFIG=\"$(seatrial cluster kubeconfig)\"\n")
	}
	for _, run := range kept {
		fmt.Fprintf(out, "  # %s on %s\n  kubectl -n %[3]s get all\n  kubectl -n %[3]s events\n", run.Scenario, run.Engine, run.Namespace)
	}
	if !existing {
		fmt.Fprint(out, "To remove it all:\n  seatrial cluster down\n")
	}
	fmt.Fprintln(out)
}
