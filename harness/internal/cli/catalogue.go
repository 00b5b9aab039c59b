package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/jsonschema"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [FINDING]",
		Short:     "Explain a finding: its cause, the engines that it affects, and its fix",
		Long:      "explain prints a finding's cause, the engines that it affects, and its fix.\nWith no argument, it lists the IDs of all findings.",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: analysis.IDs(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				command.Println(strings.Join(analysis.IDs(), "\n"))
				return nil
			}
			at := slices.Index(analysis.IDs(), args[0])
			if at < 0 {
				return suggest.Unknown("finding", args[0], analysis.IDs())
			}
			rule := analysis.Rules()[at]
			command.Printf("%s\n\n", rule.ID)
			for _, line := range []string{"Severity: " + rule.Gravity() + ".", "Cause: " + rule.Cause, "Engines: " + rule.Engines, "Fix: " + rule.Fix} {
				command.Print(report.Paragraph(0, line))
			}
			return nil
		},
	}
}

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use: "schema [scenario|config|report]", Short: "Print the JSON Schema of a scenario file, the config file or the report",
		Args: cobra.MaximumNArgs(1), ValidArgs: jsonschema.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			return jsonschema.Write(command.OutOrStdout(), cmp.Or(strings.Join(args, ""), "scenario"))
		},
	}
}
