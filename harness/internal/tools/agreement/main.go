// Agreement measures how often seatrial diagnose names the cause that a run found, and prints the table of docs/diagnose.md.
// Its arguments are folders that seatrial run --snapshots has filled. It fails if a target is missed.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/result"
)

// target is the least share of the steps, in percent, in which a fresh snapshot must give the same cause.
const target = 90

func main() {
	if err := measure(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "agreement:", err)
		os.Exit(1)
	}
}

// tally counts the outcomes of one kind of snapshot.
type tally struct {
	name  string
	file  func(diagnose.Sample) string
	steps map[outcome]int
}

func measure(out io.Writer, folders []string) error {
	var samples []diagnose.Sample
	for _, folder := range folders {
		more, err := diagnose.Samples(folder).All()
		if err != nil {
			return err
		}
		samples = append(samples, more...)
	}
	// kubectl keeps no record of a release, so there is nothing to find.
	if samples = slices.DeleteFunc(samples, byKubectl); len(samples) == 0 {
		return errors.New("there is no step that went wrong: name a folder that seatrial run --snapshots has filled")
	}
	tallies := []tally{
		{"at that moment", func(s diagnose.Sample) string { return s.Fresh }, map[outcome]int{}},
		{"without its events", func(s diagnose.Sample) string { return s.EventsExpired }, map[outcome]int{}},
	}
	scenarios := map[string]bool{}
	for _, t := range tallies {
		for _, sample := range samples {
			told, err := diagnosis(t.file(sample))
			if err != nil {
				return err
			}
			step := sample.Run.Steps[sample.Step]
			got := compare(step, told)
			if t.steps[got]++; got != same {
				fmt.Fprintf(out, "%s: %s\n  the run:  %s\n  diagnose: %s\n", got, t.file(sample), describe(&step), describe(told))
			}
			scenarios[sample.Run.Scenario] = true
		}
	}
	fmt.Fprintf(out, "\n%d steps of %d scenarios.\n\n| Outcome | %s | %s |\n|---|---|---|\n", len(samples), len(scenarios), tallies[0].name, tallies[1].name)
	for _, o := range []outcome{same, likely, general, noCause, noRelease, healthy, wrong} {
		fmt.Fprintf(out, "| %s | %d | %d |\n", o, tallies[0].steps[o], tallies[1].steps[o])
	}
	var missed []error
	for _, t := range tallies {
		if t.steps[wrong] > 0 {
			missed = append(missed, fmt.Errorf("%s, a wrong cause is named", t.name))
		}
	}
	if 100*tallies[0].steps[same] < target*len(samples) {
		missed = append(missed, fmt.Errorf("the same cause is named in less than %d%% of the steps", target))
	}
	return errors.Join(missed...)
}

// diagnosis is nil if the snapshot has no release.
func diagnosis(file string) (*result.Step, error) {
	snapshot, err := diagnose.Load(file)
	if err != nil {
		return nil, err
	}
	report, err := snapshot.Report()
	if err != nil || len(report.Runs) == 0 {
		return nil, err
	}
	return &report.Runs[0].Steps[0], nil
}
