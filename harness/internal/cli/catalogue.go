package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/fixes"
	"github.com/seatrial/seatrial/harness/internal/input/jsonschema"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/internal/words"
)

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [FINDING]",
		Short: "Explain a finding: its cause, the engines that it affects, and its fix",
		Long: "explain prints a finding's cause, the engines that it affects, and its fix.\n" +
			"If the fix changes a chart, it also prints a tested example of the change, as a diff.\n" +
			"With no argument, it lists all findings by category.",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: analysis.IDs(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				listFindings(command)
				return nil
			}
			at := slices.Index(analysis.IDs(), args[0])
			if at < 0 {
				return suggest.Unknown("finding", args[0], analysis.IDs())
			}
			rule := analysis.Rules()[at]
			lines := []string{rule.ID, "", "Category: " + string(rule.Category) + ".", "Severity: " + rule.Gravity() + "."}
			if parent := analysis.Parent(rule.ID); parent != "" {
				lines = append(lines, "Parent: "+parent+".")
			}
			lines = append(lines, "Cause: "+rule.Cause, "Engines: "+rule.Engines, "Fix: "+rule.Fix)
			command.Print(report.Paragraph(0, strings.Join(lines, "\n")))
			examples, err := fixes.Of(rule.ID)
			for _, example := range examples {
				printExample(command, example)
			}
			return err
		},
	}
}

func printExample(command *cobra.Command, example fixes.Example) {
	about := "A tested change: " + example.About
	if len(example.Costs) > 0 {
		about += " A release of the faulty chart meets " + words.List(example.Costs) + " in the upgrade that brings this change."
	}
	command.Print("\n", report.Paragraph(0, about), "\n", example.Diff())
}

func listFindings(command *cobra.Command) {
	for i, category := range analysis.Categories() {
		if i > 0 {
			command.Println()
		}
		command.Printf("%s: %s\n", category.Name, category.Subject)
		for _, rule := range category.Rules {
			command.Printf("  %s\n", rule.ID)
		}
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
