package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/app/scaffold"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/scenario"
)

const scenarioHeader = "# What each engine did when seatrial init ran. Fix the chart where a finding is listed, and add your own expectations.\n"

type initCommand struct {
	checkCommand
	file string
}

func newInit() *cobra.Command {
	var i initCommand
	command := &cobra.Command{Use: "init CHART", Short: "Check a chart, and write a scenario that expects what happened", Args: cobra.ExactArgs(1), RunE: i.run}
	flagbind.Bind(command.Flags(), &i.cluster)
	bindAllBut(command, &i.outputs, "report-lcov")
	// A scenario could not say what these do.
	bindAllBut(command, &i.runs, "only", "shard", "repeat", "record")
	bindAllBut(command, &i.request, "upgrade-set", "upgrade-set-json", "changed", "target-branch", "fail-on")
	command.Flags().StringVarP(&i.file, "output", "o", "", "Write the scenario to this file, which must not exist yet. The default is CHART.scenario.yaml.")
	return command
}

func (i *initCommand) run(command *cobra.Command, charts []string) error {
	if i.file == "" {
		whole, err := filepath.Abs(charts[0])
		if err != nil {
			return err
		}
		i.file = strings.TrimSuffix(filepath.Base(whole), ".tgz") + ".scenario.yaml"
	}
	if _, err := os.Lstat(i.file); err == nil {
		return fmt.Errorf("%s is there already: name another file with --output", i.file)
	}
	if err := checkWritable(i.file); err != nil {
		return err
	}
	prepared, found, err := i.check(command, charts)
	if err != nil {
		return err
	}
	if errors.Is(statusOf(found), statusError) {
		return errors.New("no scenario was written, since a run had an error")
	}
	scenarios, private, err := scaffold.Scenarios(prepared, found, filepath.Dir(i.file))
	if err != nil {
		return err
	}
	if len(scenarios) == 0 {
		return errors.New("no scenario was written, since nothing could be run")
	}
	if len(private) > 0 {
		command.PrintErr(report.Lines(fmt.Sprintf("%s holds no credential. It reads them from files that only you can read, "+
			"and that another machine needs its own copies of:\n  %s", i.file, strings.Join(private, "\n  "))))
	}
	if err := writeScenarios(i.file, scenarios); err != nil {
		return err
	}
	flags := givenFlags(command, func(name string) bool { return slices.Contains([]string{"load-image", "nodes", "kind-config"}, name) })
	command.Printf("\nWrote %s. To run it:\n  seatrial run %s\n", i.file, shellescape.QuoteCommand(append([]string{i.file}, flags...)))
	return nil
}

func writeScenarios(file string, scenarios []*scenario.Scenario) error {
	text := bytes.NewBufferString(scenarioHeader)
	for i, s := range scenarios {
		if i > 0 {
			text.WriteString("---\n")
		}
		if err := yamlfile.Encode(text, s); err != nil {
			return err
		}
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}
