package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/explore"
	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

func newLint() *cobra.Command {
	var c checkCommand
	command := &cobra.Command{
		Use:   "lint [CHART ...]",
		Short: "Predict what would go wrong on each engine, with no cluster",
		Long: "lint renders a chart as each engine would, for each step that check takes, and points at the lines that would cause trouble.\n\n" +
			"A CHART is what check takes, or any file inside a chart's folder.\n\n" + exitStatuses,
		Example: "  seatrial lint ./app\n  seatrial lint ./app --explore\n  seatrial lint --changed --upgrade-from merge-base --report-sarif lint.sarif",
		RunE:    c.lint,
	}
	c.bindPredicting(command)
	flagbind.Bind(command.Flags(), &c.explore)
	flagbind.Bind(command.Flags(), &c.outputs)
	return command
}

// bindPredicting adds the flags of the commands that need no cluster, but for some of the request's.
func (c *checkCommand) bindPredicting(command *cobra.Command, but ...string) {
	bindSome(command, &c.cluster, "kubernetes", "extra-ca", "offline")
	bindSome(command, &c.runs, "engines", "only", "shard", "skip-schema-validation")
	bindAllBut(command, &c.request, append(but, "watch", "registry-credentials")...)
	flagbind.Bind(command.Flags(), &c.request.GitOps)
	flagbind.Bind(command.Flags(), &c.shown)
}

// showValues prints those that it can, before it tells of the releases that could not be resolved.
func showValues(command *cobra.Command, prepared *request.Prepared) error {
	text, err := prepared.ResolvedValues()
	fmt.Fprint(command.OutOrStdout(), report.Lines(text))
	return err
}

func (c *checkCommand) lint(command *cobra.Command, arguments []string) error {
	defer collectLess()()
	sink := report.NewProgress(command.ErrOrStderr())
	on, err := env.New(c.cluster, sink)
	if c.outputs.LCOV != "" && !c.explore.Explore {
		err = errors.Join(err, errors.New("--report-lcov needs --explore"))
	}
	if err := errors.Join(err, c.explore.Check(), c.outputs.check()); err != nil {
		return err
	}
	charts, strays := request.ChartsHolding(arguments)
	if len(strays) > 0 {
		fmt.Fprint(command.ErrOrStderr(), report.Lines("Not linted, since no chart holds it: "+strings.Join(strays, ", ")))
		if len(charts) == 0 {
			return nil
		}
	}
	c.request.Charts, c.request.Stdin = charts, command.InOrStdin()
	prepared, err := c.prepare(command.Context(), on, c.runs, sink)
	if err != nil {
		return err
	}
	if c.shown.Values {
		return showValues(command, prepared)
	}
	found, err := c.predict(command.Context(), prepared, givenFlags(command, shapesARun))
	if err != nil {
		return err
	}
	if err := c.outputs.write(command, found); err != nil {
		return err
	}
	return statusOf(found)
}

func (c *checkCommand) predict(ctx context.Context, prepared *request.Prepared, flags []string) (*result.Report, error) {
	found, err := lint.Report(ctx, prepared, flags)
	if err != nil {
		return nil, err
	}
	if !c.explore.Explore {
		lint.NameSwitches(ctx, prepared, found)
		err = explore.Advise(ctx, prepared, found)
		lint.NameRepairs(prepared, found)
		return found, err
	}
	lint.NameRepairs(prepared, found)
	_, err = explore.Run(ctx, prepared, found, c.explore, flags)
	return found, err
}
