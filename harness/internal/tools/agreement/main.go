// Agreement is a regression test of seatrial diagnose on our own fixtures: does it name the cause that a run found?
// The rules were written with those fixtures at hand, so its figures say little of other charts.
// Its arguments are folders that seatrial run --snapshots has filled from the whole catalogue.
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

// gate is what was last measured of one kind of snapshot. Tighten it when diagnose does better, and never loosen it.
type gate struct {
	name string
	file func(diagnose.Sample) string
	// The share of the steps with the same cause may not fall below same of steps, and no more than wrong may be wrong.
	same, steps, wrong int
}

// gates are measured offline, where flux-model and the fallback Argo CD run.
var gates = []gate{
	{name: "at that moment", file: func(s diagnose.Sample) string { return s.Fresh }, same: 325, steps: 361, wrong: 1},
	{name: "without events", file: func(s diagnose.Sample) string { return s.EventsExpired }, same: 310, steps: 361, wrong: 2},
}

func (g gate) check(counts map[outcome]int, steps int) (err error) {
	if counts[same]*g.steps < g.same*steps {
		err = fmt.Errorf("%s, %d of %d steps have the same cause, and the gate is %d of %d", g.name, counts[same], steps, g.same, g.steps)
	}
	if counts[wrong] > g.wrong {
		err = errors.Join(err, fmt.Errorf("%s, %d steps are diagnosed wrongly, and the gate is %d", g.name, counts[wrong], g.wrong))
	}
	return err
}

func main() {
	if err := measure(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "agreement:", err)
		os.Exit(1)
	}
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
	var missed []error
	for _, g := range gates {
		fmt.Fprintf(out, "Regression test of diagnose on our own fixtures, %s:\n", g.name)
		counts := map[outcome]int{}
		for _, sample := range samples {
			told, err := diagnosis(g.file(sample))
			if err != nil {
				return err
			}
			step := sample.Run.Steps[sample.Step]
			got := compare(step, told)
			if counts[got]++; got != same {
				fmt.Fprintf(out, "%s: %s\n  the run:  %s\n  diagnose: %s\n", got, g.file(sample), describe(&step), describe(told))
			}
		}
		for _, o := range []outcome{same, likely, general, noCause, noRelease, wrong} {
			fmt.Fprintf(out, "%4d of %d steps %s: %s\n", counts[o], len(samples), g.name, o)
		}
		missed = append(missed, g.check(counts, len(samples)))
	}
	return errors.Join(missed...)
}

// diagnosis is nil if the snapshot has no release.
func diagnosis(file string) (*result.Step, error) {
	snapshot, err := diagnose.Load(file)
	if err != nil {
		return nil, err
	}
	report, err := diagnose.Report(snapshot)
	if err != nil || len(report.Runs) == 0 {
		return nil, err
	}
	return &report.Runs[0].Steps[0], nil
}
