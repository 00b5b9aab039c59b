// Package trial describes one run before it is made or predicted: a script on an engine, and what its report needs.
package trial

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// Trial is one run to make, or to predict.
type Trial struct {
	Script *script.Script
	Choice registry.Choice
	// Chart, ChartFolder, ValuesFile and EngineNote go into the report as they are.
	Chart, ChartFolder, ValuesFile, EngineNote string
	// Command holds the arguments that select it, its engine aside.
	Command []string
	// ValueFlags, if set, gives the arguments that set its values. None of them holds a text that is secret.
	ValueFlags func(isSecret func(string) bool) ([]string, error)
	// Group is shared by the trials that deploy the same thing, so that what one shows holds for the others.
	Group string
	// Review, if set, says which findings are misses.
	Review func(*result.Run)

	// A trial with one of these is reported, and not run. Failure is why it could not be worked out, and is reported as the run's error.
	Skipped string
	Refusal *Refusal
	Failure error

	isServed bool
}

// Obstacle is why the trial cannot start. It is nil if it can.
func (t Trial) Obstacle() error {
	switch {
	case t.Failure != nil:
		return t.Failure
	case t.Refusal != nil:
		return engine.SkipError("it could not start: " + t.Refusal.ID)
	case t.Skipped != "":
		return engine.SkipError(t.Skipped)
	}
	return nil
}

// Result is the part of the trial's result that is known beforehand.
func (t Trial) Result() result.Run {
	return result.Run{
		Scenario: t.Script.Name, ScenarioDigest: t.Script.Digest, Engine: t.Choice.ID.String(),
		Chart: t.Chart, ValuesFile: t.ValuesFile, ChartFolder: t.ChartFolder,
	}
}

// Untaken gives the steps of a script as they stand if a failure comes at one of them. Those before it are the caller's to fill in.
func Untaken(p *script.Script, own engine.ID, at int, failure error) []result.Step {
	steps := make([]result.Step, len(p.Steps))
	skip, isSkip := errors.AsType[engine.SkipError](failure)
	for i, planned := range p.Steps {
		steps[i] = result.Step{Action: planned.Action, Name: planned.Title, Status: result.Skipped, Findings: []result.Finding{}}
		steps[i].Engine = planned.OtherEngine(own)
		switch {
		case isSkip:
			steps[i].Message = string(skip)
		case i == at:
			steps[i].Status, steps[i].Message = result.Errored, failure.Error()
		case i > at:
			steps[i].Message = "an earlier step had an error"
		}
	}
	return steps
}

// Rerun is a command that makes this run alone, on the engine that made it. It is empty if that cannot be had.
// Nothing in it is masked, so that it runs when pasted.
func (t Trial) Rerun(ran engine.ID, flags []string, isSecret func(string) bool) string {
	id := engine.ParseID(cmp.Or(t.Choice.Listed, t.Choice.ID.String()))
	if t.Choice.ID.Version != "" {
		id.Family, id.Version = t.Choice.ID.Family, t.Choice.ID.Version // a release may run for the entry of its SDK
	}
	if ran.Family == engine.FluxModel {
		id = id.As(engine.FluxModel)
	}
	words := slices.Concat([]string{"seatrial"}, t.Command, []string{"--engines=" + id.String()}, flags)
	if t.ValueFlags != nil {
		values, err := t.ValueFlags(isSecret)
		if err != nil {
			return ""
		}
		words = append(words, values...)
	}
	return shellescape.QuoteCommand(words)
}

// FolderOf is a chart's folder as a repository's files are named: from GitHub's workspace, else from the working directory.
// It is empty for any other sort of chart.
func FolderOf(location string) string {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return ""
	}
	whole, wholeErr := filepath.Abs(location)
	root, rootErr := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
	within, err := filepath.Rel(root, whole)
	if errors.Join(wholeErr, rootErr, err) != nil {
		return ""
	}
	return filepath.ToSlash(within)
}
