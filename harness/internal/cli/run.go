package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/flagbind"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

const closeLimit = time.Minute

type runCommand struct {
	cluster  harness.Options
	runs     harness.RunOptions
	jsonFile string
}

func newRun() *cobra.Command {
	var r runCommand
	command := &cobra.Command{
		Use:   "run [SCENARIO|DIR|NAME ...]",
		Short: "Run scenarios against their expectations; with none given, the built-in catalogue",
		RunE:  r.run,
	}
	flagbind.Bind(command.Flags(), &r.cluster)
	flagbind.Bind(command.Flags(), &r.runs)
	command.Flags().StringVar(&r.jsonFile, "report-json", "", "write the JSON report to this file")
	return command
}

func (r *runCommand) run(command *cobra.Command, sources []string) (err error) {
	ctx, out := command.Context(), command.OutOrStdout()
	scenarios, err := harness.Load(sources...)
	if err := errors.Join(err, checkWritable(r.jsonFile)); err != nil {
		return err
	}
	r.cluster.Progress = command.ErrOrStderr()
	h, err := harness.New(r.cluster)
	if err != nil {
		return err
	}
	found, err := h.Run(ctx, r.runs, scenarios...)
	if found != nil {
		fmt.Fprintln(out)
		err = errors.Join(err, r.save(found), harness.Print(out, found))
		tellKept(out, found)
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeLimit)
	defer cancel()
	if closeErr := h.Close(closing); closeErr != nil {
		return closeErr
	}
	if err != nil {
		return err
	}
	return statusOf(found)
}

func statusOf(found *result.Report) error {
	switch {
	case slices.ContainsFunc(found.Runs, func(run result.Run) bool { return run.Error != "" }):
		return statusError
	case slices.ContainsFunc(found.Runs, func(run result.Run) bool { return !run.Passed() }):
		return statusMissed
	}
	return nil
}

// checkWritable finds a bad path before the runs, and not after them. It leaves a file that is there as it is.
func checkWritable(file string) error {
	if file == "" {
		return nil
	}
	_, missing := os.Stat(file)
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	if err == nil {
		var probe *os.File
		if probe, err = os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o644); err == nil {
			err = probe.Close()
		}
	}
	if err != nil {
		return fmt.Errorf("the report cannot be written: %w", err)
	}
	if missing != nil {
		return os.Remove(file)
	}
	return nil
}

func (r *runCommand) save(found *result.Report) error {
	if r.jsonFile == "" {
		return nil
	}
	var encoded bytes.Buffer
	if err := report.JSON(&encoded, found); err != nil {
		return err
	}
	return os.WriteFile(r.jsonFile, encoded.Bytes(), 0o644)
}

func tellKept(out io.Writer, found *result.Report) {
	kept := slices.DeleteFunc(slices.Clone(found.Runs), func(run result.Run) bool { return !run.Kept })
	if len(kept) == 0 {
		return
	}
	fmt.Fprint(out, "\nLeft in place. To look:\n  export KUBECONFIG=\"$(seatrial cluster kubeconfig)\"\n")
	for _, run := range kept {
		fmt.Fprintf(out, "  # %s on %s\n  kubectl -n %[3]s get all\n  kubectl -n %[3]s events\n", run.Scenario, run.Engine, run.Namespace)
	}
	fmt.Fprint(out, "To remove it all:\n  seatrial cluster down\n")
}
