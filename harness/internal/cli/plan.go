package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/plan"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/report"
)

type planCommand struct {
	checkCommand
	live struct {
		Release string `flag:"live" help:"Start from the Helm release of this name in your cluster, and from its live objects. It is only read."`
	}
	users usersCluster
}

func newPlan() *cobra.Command {
	var c planCommand
	command := &cobra.Command{
		Use:   "plan [CHART ...]",
		Short: "Tell what a change would refuse, lose, interrupt and restart, before it is deployed",
		Long: "plan compares a release with what it would become, as each engine would take it there. It deploys nothing.\n\n" +
			"It starts from an earlier chart, from the target branch of a GitOps repository, or from a live release.\n" +
			"A refusal or a loss of data fails it.\n\n" + exitStatuses,
		Example: "  seatrial plan ./app --upgrade-from v1.2.0 -f production.yaml\n  seatrial plan --gitops . --target-branch main\n" +
			"  seatrial plan ./app --live shop -n prod",
		RunE: c.run,
	}
	c.bindPredicting(command, "steps")
	flagbind.Bind(command.Flags(), &c.live)
	flagbind.Bind(command.Flags(), &c.users)
	bindAllBut(command, &c.outputs, "report-lcov")
	return command
}

func (c *planCommand) run(command *cobra.Command, charts []string) error {
	defer collectLess()()
	ctx, sink := command.Context(), report.NewProgress(command.ErrOrStderr())
	on, err := env.New(c.cluster, sink)
	if err := errors.Join(err, c.outputs.check(), c.runs.Check()); err != nil {
		return err
	}
	c.request.Charts, c.request.Stdin, c.request.Plans = charts, command.InOrStdin(), !c.shown.Values || c.live.Release != ""
	c.request.Transport, c.request.Offline = on.Transport(), c.cluster.Offline
	cluster, err := c.target(command, on)
	if err != nil {
		return err
	}
	prepared, err := request.Prepare(ctx, c.request, c.runs.ForTrials(), cluster, sink)
	if err != nil {
		return err
	}
	if c.shown.Values {
		return showValues(command, prepared)
	}
	found, err := plan.Report(ctx, prepared)
	if err != nil {
		return err
	}
	if err := c.outputs.write(command, found); err != nil {
		return err
	}
	return statusOf(found)
}

// target is the cluster that the change is planned for. For --live, it reads the release.
func (c *planCommand) target(command *cobra.Command, own request.Cluster) (request.Cluster, error) {
	switch {
	case c.live.Release == "" && c.users != usersCluster{}:
		return nil, errors.New("--kubeconfig and --context need --live")
	case c.live.Release == "":
		return own, nil
	case len(c.request.Charts) != 1 || c.request.GitOps.Path != "" || c.cluster.Kubernetes != "":
		return nil, errors.New("--live takes one CHART, and cannot go with --gitops or --kubernetes")
	}
	config, wanted, err := c.users.connect(c.request.Namespace)
	if err != nil {
		return nil, err
	}
	wanted.Name = c.live.Release
	fmt.Fprint(command.ErrOrStderr(), report.Lines(fmt.Sprintf("Reading namespace %s of context %s.", wanted.Namespace, wanted.Context)))
	if c.request.Live, err = live.ReadStanding(command.Context(), config, wanted); err != nil {
		return nil, err
	}
	return ofVersion(c.request.Live.Kubernetes), nil
}

type ofVersion string

func (v ofVersion) Kubernetes(context.Context) (string, error) { return string(v), nil }
