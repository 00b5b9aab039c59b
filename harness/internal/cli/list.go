package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/scenario"
)

// mostJobs is GitHub's limit on a matrix.
const mostJobs = 256

type listOptions struct {
	Format  string   `flag:"format" default:"text" help:"Print text, or github-matrix: a JSON job matrix with one job for each engine and shard."`
	Engines []string `flag:"engines" help:"With --format github-matrix, include only these engines."`
	Shards  int      `flag:"shards" help:"With --format github-matrix, split each engine's runs into this many jobs. The default is 1."`
}

func listFormats() []string { return []string{"text", "github-matrix"} }

func newList() *cobra.Command {
	var options listOptions
	command := &cobra.Command{
		Use: "list [SCENARIO|DIR|NAME ...]", Short: "Describe the given scenarios, or all the built-in ones", ValidArgsFunction: completeScenarios,
		RunE: func(command *cobra.Command, sources []string) error {
			scenarios, err := harness.Load(sources...)
			switch {
			case err != nil:
				return err
			case options.Format == "github-matrix":
				return options.writeMatrix(command.OutOrStdout(), scenarios)
			case options.Format != "text":
				return suggest.Unknown("--format", options.Format, listFormats())
			}
			for _, s := range scenarios {
				command.Printf("%s  %v\n%s", s.Name, s.Labels, report.Paragraph(4, strings.TrimSpace(s.Description)))
				for _, link := range s.Links {
					command.Print(report.Paragraph(4, link))
				}
				command.Println()
			}
			return nil
		},
	}
	flagbind.Bind(command.Flags(), &options)
	return command
}

// matrixJob holds the values of --engines and --shard for one runner.
type matrixJob struct {
	// Name is fit for an artifact.
	Name    string `json:"name"`
	Engines string `json:"engines"`
	Shard   string `json:"shard"`
}

func (o listOptions) writeMatrix(out io.Writer, scenarios []*scenario.Scenario) error {
	if err := (batch.Options{Engines: o.Engines}).Check(); err != nil {
		return err
	}
	if o.Shards < 0 {
		return errors.New("--shards cannot be negative")
	}
	var jobs []matrixJob
	for _, base := range o.matrixEngines(scenarios) {
		wanted := slices.DeleteFunc(slices.Clone(o.Engines), func(name string) bool { return engine.ParseID(name).Base() != base })
		if len(o.Engines) == 0 {
			wanted = []string{base}
		}
		runs := 0
		for _, s := range scenarios {
			runs += len(registry.Choose(s.Engines, wanted))
		}
		for i, shards := 1, min(max(o.Shards, 1), runs); i <= shards; i++ {
			jobs = append(jobs, matrixJob{fmt.Sprintf("%s-%d", base, i), strings.Join(wanted, ","), fmt.Sprintf("%d/%d", i, shards)})
		}
	}
	if len(jobs) == 0 || len(jobs) > mostJobs {
		return fmt.Errorf("that makes %d jobs, and a matrix must have from 1 to %d", len(jobs), mostJobs)
	}
	return json.NewEncoder(out).Encode(map[string][]matrixJob{"include": jobs})
}

// matrixEngines lists, without their options, the engines that get jobs. A release that a scenario lists runs in the job of its engine.
func (o listOptions) matrixEngines(scenarios []*scenario.Scenario) []string {
	ids := lists.Map(o.Engines, engine.ParseID)
	if len(ids) == 0 {
		for _, s := range scenarios {
			for _, choice := range registry.Choose(s.Engines, nil) {
				ids = append(ids, choice.ID.Unversioned())
			}
		}
	}
	slices.SortFunc(ids, engine.Compare)
	return slices.Compact(lists.Map(ids, engine.ID.Base))
}
