package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/check"
	"github.com/seatrial/seatrial/harness/internal/app/explore"
	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

type checkCommand struct {
	session
	request request.Request
	explore explore.Options
	shown   struct {
		Values bool `flag:"show-values" help:"Only print the values that each release is given, without credentials."`
	}
}

func newCheck() *cobra.Command {
	var c checkCommand
	command := &cobra.Command{
		Use:   "check [CHART ...]",
		Short: "Test a chart on every engine, and report what goes wrong",
		Long: "check installs, upgrades, redeploys, tests and uninstalls a chart with each engine.\n\n" +
			"A CHART is a folder, a .tgz file, repo/name, an oci:// reference, or the name of a chart in --repo.\n" +
			"If you name no chart, it checks those that ct.yaml selects, or else those in ./charts.\n\n" + exitStatuses,
		Example: "  seatrial check ./app\n  seatrial check ./app --engines helm4,argocd -f production.yaml\n  seatrial check --changed --stand-in --upgrade-from merge-base",
		RunE: func(command *cobra.Command, charts []string) error {
			_, found, err := c.check(command, charts)
			if err != nil {
				return err
			}
			return statusOf(found)
		},
	}
	c.bind(command)
	flagbind.Bind(command.Flags(), &c.request)
	flagbind.Bind(command.Flags(), &c.request.GitOps)
	flagbind.Bind(command.Flags(), &c.explore)
	return command
}

func (c *checkCommand) check(command *cobra.Command, charts []string) (prepared *request.Prepared, found *result.Report, err error) {
	c.request.Charts, c.request.Stdin, c.request.OnCluster = charts, command.InOrStdin(), true
	if err := c.explore.Check(); err != nil {
		return nil, nil, err
	}
	found, err = c.run(command, func(on *env.Environment, runs *batch.Batch) (*result.Report, error) {
		c.request.Serve = func(id engine.ID) (engine.ID, string) { return on.Serving(command.Context(), id) }
		if prepared, err = c.prepare(command.Context(), on, runs.Options, runs.Progress); err != nil {
			return nil, err
		}
		if c.explore.Explore {
			return c.deployExplored(command, prepared, runs)
		}
		return deploy(command, prepared, runs)
	})
	return prepared, found, err
}

// deploy tells what lint predicts, makes the runs, and says which predictions they bore out.
func deploy(command *cobra.Command, prepared *request.Prepared, runs *batch.Batch) (*result.Report, error) {
	predicted, err := lint.Report(command.Context(), prepared, runs.Flags)
	if err != nil {
		return nil, err
	}
	if err := explore.Advise(command.Context(), prepared, predicted); err != nil {
		return nil, err
	}
	lint.NameRepairs(prepared, predicted)
	if err := report.Predictions(command.ErrOrStderr(), predicted); err != nil {
		return nil, err
	}
	found, err := check.Run(command.Context(), prepared, runs)
	if found != nil {
		check.Confirm(found, predicted)
		lint.NameSwitches(command.Context(), prepared, found)
	}
	return found, err
}

func (c *checkCommand) deployExplored(command *cobra.Command, prepared *request.Prepared, runs *batch.Batch) (*result.Report, error) {
	predicted, err := lint.Report(command.Context(), prepared, runs.Flags)
	if err != nil {
		return nil, err
	}
	explored, err := explore.Run(command.Context(), prepared, predicted, c.explore, runs.Flags)
	if err != nil {
		return nil, err
	}
	wider, err := explored.Deployable()
	if err != nil {
		return nil, err
	}
	runs.Options.Shard = wider.Options.Shard
	found, err := deploy(command, wider, runs)
	if found != nil {
		explored.KeepUndeployed(found)
	}
	return found, err
}

func (c *checkCommand) prepare(
	ctx context.Context, on *env.Environment, options batch.Options, sink progress.Sink,
) (*request.Prepared, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	c.request.Transport, c.request.Offline, c.request.KeepsBaselines = on.Transport(), c.cluster.Offline, c.explore.Explore
	return request.Prepare(ctx, c.request, options.ForTrials(), on, sink)
}
