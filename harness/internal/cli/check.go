package cli

import (
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

type checkCommand struct {
	session
	request request.Request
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
	return command
}

func (c *checkCommand) check(command *cobra.Command, charts []string) (prepared *request.Check, found *result.Report, err error) {
	c.request.Charts, c.request.Stdin = charts, command.InOrStdin()
	found, err = c.run(command, func(on *env.Environment, runs *batch.Batch) (*result.Report, error) {
		c.request.Transport, c.request.Offline = on.Transport(), c.cluster.Offline
		c.request.Serve = func(id engine.ID) engine.ID {
			served, _ := on.Serving(command.Context(), id) // the runs meet the same error, and report it
			return served
		}
		if prepared, err = request.Prepare(command.Context(), c.request, runs.Options, on, runs.Progress); err != nil {
			return nil, err
		}
		predicted, err := prepared.Lint(command.Context(), runs.Flags)
		if err != nil {
			return nil, err
		}
		if err := report.Predictions(command.ErrOrStderr(), predicted); err != nil {
			return nil, err
		}
		found, err := prepared.Run(command.Context(), runs)
		if found != nil {
			request.Confirm(found, predicted)
		}
		return found, err
	})
	return prepared, found, err
}
