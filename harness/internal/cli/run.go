package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

func newRun() *cobra.Command {
	var s session
	command := &cobra.Command{
		Use:   "run [SCENARIO|DIR|NAME ...]",
		Short: "Run scenarios and compare the results with their expectations",
		Long: "run takes each scenario through its engines, and compares the results with its expectations.\n\n" +
			"Give scenario files, folders of them, or names of built-in scenarios.\nWith no argument, it runs all the built-in scenarios.",
		ValidArgsFunction: completeScenarios,
		RunE: func(command *cobra.Command, sources []string) error {
			scenarios, err := harness.Load(sources...)
			if err := errors.Join(err, s.runs.Check()); err != nil {
				return err
			}
			entries, err := batch.Entries(scenarios, s.runs.Engines)
			if err != nil {
				return err
			}
			found, err := s.run(command, func(_ *env.Environment, runs *batch.Batch) (*result.Report, error) {
				return runs.Run(command.Context(), entries)
			})
			if err != nil {
				return err
			}
			return statusOf(found)
		},
	}
	s.bind(command)
	return command
}
