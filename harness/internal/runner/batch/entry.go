package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Entry is one run to make.
type Entry struct {
	Script *script.Script
	Choice registry.Choice
	// Chart, ChartFolder and ValuesFile go into the report as they are.
	Chart, ChartFolder, ValuesFile string
	// Command holds the arguments that select it, its engine aside.
	Command []string
	// ValueFlags, if set, gives the arguments that set its values. None of them holds a text that is secret.
	ValueFlags func(isSecret func(string) bool) ([]string, error)
	// Group is shared by the entries that deploy the same thing, so that what one shows holds for the others.
	Group string
	// Expect holds an expectation for each step. If it is nil, Review says what is a miss.
	Expect []scenario.Expectation
	Review func(*result.Run)
	// written holds the steps that Expect came from, since the engine's version may select other expectations.
	written []scenario.Step

	// An entry with either of these is reported, and not run. Refusal is what is known to be wrong with no cluster.
	Skipped string
	Refusal *result.Finding
	// Failure is why the entry could not be made. It is reported as the run's error.
	Failure error
	// Rendered holds the Secrets whose values a refusal may quote.
	Rendered manifest.Manifest
}

// Secrets gives the test for a value that may not be shown, for an entry whose chart renders the given objects.
func (e Entry) Secrets(rendered manifest.Manifest) (isSecret func(string) bool) {
	unstarted := &run.Run{Script: e.Script}
	unstarted.Refuse(rendered)
	return unstarted.Reveals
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
			entry := Entry{Script: planned, Choice: choice, Group: s.Name, Command: []string{"run", s.Name}, written: s.Steps}
			if s.FS == nil && s.File != "" {
				entry.Command, entry.ChartFolder = []string{"run", s.File, "--only=" + s.Name}, FolderOf(source.Near(filepath.Dir(s.File), s.Chart))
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
	note      string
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
	j := &job{Entry: entry, run: &run.Run{Script: o.shape(entry.Script).On(entry.Choice.ID), EngineID: entry.Choice.ID, Patient: o.Patient}}
	j.run.Records = o.Record != ""
	switch {
	case entry.Failure != nil:
		j.failure = entry.Failure
	case entry.Refusal != nil:
		j.run.Refuse(entry.Rendered)
		j.refuse(*entry.Refusal)
	case entry.Skipped != "":
		j.failure = engine.SkipError(entry.Skipped)
	}
	return j
}

// selectExpectations needs the run's engine, whose version may select them. It tells the run what they need to see.
func (j *job) selectExpectations() {
	j.Expect, j.run.Rechecks, j.run.Inspect = slices.Clone(j.Expect), map[int]time.Duration{}, map[int][]timeline.Ref{}
	for i := range j.Expect {
		if i < len(j.written) {
			j.Expect[i] = expect.ForVersion(j.written[i], j.Choice.Listed, j.run.Engine.Traits().Version)
		}
		j.run.Rechecks[i] = expect.Apart(j.Expect[i])
		for _, assertion := range j.Expect[i].Assert {
			j.run.Inspect[i] = append(j.run.Inspect[i], timeline.Ref(assertion.Object))
		}
	}
}

func (j *job) refuse(finding result.Finding) {
	j.Refusal, j.failure = &finding, engine.SkipError("it could not start: "+finding.ID)
}
