package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Entry is one run to make.
type Entry struct {
	trial.Trial
	// Expect holds an expectation for each step. If it is nil, Review says what is a miss.
	Expect []scenario.Expectation
	// written holds the steps that Expect came from, since the engine's version may select other expectations.
	written []scenario.Step
}

// Entries gives a run of each scenario on each of its engines that is wanted.
func Entries(scenarios []*scenario.Scenario, wanted []string) (entries []Entry, err error) {
	for _, s := range scenarios {
		err = errors.Join(err, scenariofile.Validate(s))
	}
	if err != nil {
		return nil, err
	}
	for _, s := range scenarios {
		planned, err := script.New(script.Files{Scenario: s})
		if err != nil {
			return nil, err
		}
		for _, choice := range registry.Choose(s.Engines, wanted) {
			entry := Entry{written: s.Steps}
			entry.Trial = trial.Trial{Script: planned, Choice: choice, Group: s.Name, Command: []string{"run", s.Name}}
			if s.FS == nil && s.File != "" {
				entry.Command = []string{"run", s.File, "--only=" + s.Name}
				entry.ChartFolder = trial.FolderOf(source.Near(filepath.Dir(s.File), s.Chart))
			}
			for _, step := range s.Steps {
				entry.Expect = append(entry.Expect, expect.For(step, choice.Listed))
			}
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("nothing to run: none of the %d scenarios lists %s", len(scenarios), cmp.Or(strings.Join(wanted, " or "), "an engine"))
	}
	return entries, nil
}

// job is an entry under way.
type job struct {
	Entry
	run       *run.Run
	failure   error
	kept      bool
	artifacts string
	// unclean marks one whose clean-up failed, so that its namespaces are not on their way out.
	unclean bool
	// onSpare marks one that was moved to a further cluster.
	onSpare bool
	// repeat counts from 1, if the entry is run more than once.
	repeat int
	// ended is guarded by the batch's mutex.
	ended bool
}

func (o Options) job(entry Entry) *job {
	j := &job{Entry: entry, failure: entry.Obstacle()}
	j.run = &run.Run{Script: o.ForTrials().ScriptOf(entry.Trial), EngineID: entry.Choice.ID, Patient: o.Patient, Records: o.Record != ""}
	if entry.Refusal != nil {
		j.run.Refuse(entry.Refusal.Rendered)
	}
	return j
}

// selectExpectations needs the run's engine, whose version may select them. It tells the run what they need to see.
func (j *job) selectExpectations() {
	j.Expect, j.run.Rechecks, j.run.Inspect = slices.Clone(j.Expect), map[int]time.Duration{}, map[int][]timeline.Ref{}
	j.run.EngineAlone = map[int]bool{}
	for i := range j.Expect {
		if i < len(j.written) {
			j.Expect[i] = expect.ForVersion(j.written[i], j.Choice.Listed, j.run.Engine.Traits().Version)
		}
		j.run.Rechecks[i], j.run.EngineAlone[i] = expect.Apart(j.Expect[i]), j.Expect[i].Status == string(result.Unsupported)
		j.run.Script.CountsRequests = j.run.Script.CountsRequests || expect.NeedsRequests(j.Expect[i])
		for _, assertion := range j.Expect[i].Assert {
			j.run.Inspect[i] = append(j.run.Inspect[i], timeline.Ref(assertion.Object))
		}
	}
}
