package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/bisect"
	"github.com/seatrial/seatrial/harness/internal/app/check"
	"github.com/seatrial/seatrial/harness/internal/app/runs"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

type bisectCommand struct {
	checkCommand
	ends    bisect.Range
	outcome bisect.Outcome
}

func newBisect() *cobra.Command {
	var c bisectCommand
	command := &cobra.Command{
		Use:   "bisect CHART --from helm@VERSION --to helm@VERSION",
		Short: "Find the first release of Helm at which a chart's result changes",
		Long: "bisect checks a chart with two releases of the helm command, and halves the range between them until it finds where the result changes.\n\n" +
			"The exit status is 0 if it has an answer, also when the two ends agree, 2 if seatrial could not do its work,\nand 3 if a result does not repeat.",
		Example: "  seatrial bisect ./app --from helm@3.9.0 --to helm@4.2.0 --steps install",
		Args:    cobra.ExactArgs(1),
		RunE:    c.bisect,
	}
	flagbind.Bind(command.Flags(), &c.ends)
	bindAllBut(command, &c.cluster, "flux-version", "flux-binary", "argocd-version", "argocd-binary", "install-controllers")
	bindAllBut(command, &c.runs, "engines", "repeat", "shard", "record")
	bindAllBut(command, &c.request, "changed", "all-engines-for", "api-versions")
	bindAllBut(command, &c.outputs, "report-lcov")
	return command
}

func (c *bisectCommand) bisect(command *cobra.Command, charts []string) error {
	if err := c.ends.Check(); err != nil {
		return err
	}
	c.request.Charts, c.request.Stdin = charts, command.InOrStdin()
	_, err := c.run(command, func(on *env.Environment, runs *batch.Batch) (*result.Report, error) {
		return c.search(command.Context(), on, runs)
	})
	if err != nil {
		return err
	}
	fmt.Fprint(command.OutOrStdout(), "\n", report.Lines(strings.Join(c.outcome.Summary(), "\n")))
	if c.outcome.Verdict == bisect.DoesNotRepeat {
		return statusInconclusive
	}
	return nil
}

// search gives a report of the two sides. Each try gets a batch like the given one.
func (c *bisectCommand) search(ctx context.Context, on *env.Environment, like *batch.Batch) (*result.Report, error) {
	available, err := on.HelmReleases(ctx)
	if err != nil {
		return nil, err
	}
	options := like.Options
	if options.Engines, err = c.ends.Releases(available); err != nil {
		return nil, err
	}
	prepared, err := c.prepare(ctx, on, options, like.Progress)
	if err != nil {
		return nil, err
	}
	like.Progress.Say(fmt.Sprintf("%d releases can be had in this range.", len(options.Engines)))
	var latest *result.Report
	var batches []*batch.Batch
	c.outcome, err = bisect.Search(ctx, options.Engines, func(ctx context.Context, engines ...string) ([]result.Run, error) {
		like.Progress.Say("Trying " + strings.Join(engines, " and "))
		try := runs.NewBatch(on, like.Progress, options, like.Flags)
		batches = append(batches, try)
		found, err := check.Run(ctx, prepared.On(engines...), try)
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		latest = found
		return found.Runs, nil
	})
	for _, try := range batches {
		err = errors.Join(err, try.AwaitGone(ctx))
	}
	if err != nil {
		return nil, err
	}
	latest.Runs = slices.Concat(c.outcome.Before.Runs, c.outcome.After.Runs)
	latest.Notes = append(slices.Clip(latest.Notes), c.outcome.Sentence())
	return latest, nil
}
