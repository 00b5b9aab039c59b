package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

type outcome string

const (
	same outcome = "same cause"
	// likely is the same cause, given as info because the engine's time is not yet up.
	likely outcome = "same, as likely"
	// general is the rule that the run's own makes more exact, such as probe-failing for probe-port-closed.
	general   outcome = "less exact"
	noCause   outcome = "no cause"
	noRelease outcome = "nothing stored"
	wrong     outcome = "wrong"
)

func byKubectl(s diagnose.Sample) bool {
	return engine.ParseID(cmp.Or(s.Run.Steps[s.Step].Engine, s.Run.Engine)).Family == engine.Kubectl
}

// compare takes the run's gravest cause for the truth. Any other error or warning that the run does not have is wrong,
// and so is to call the release healthy.
func compare(run result.Step, told *result.Step) outcome {
	// Helm stores nothing of an attempt that it refuses before it starts. An earlier revision may still stand.
	if told == nil || run.Claim == result.Failed && run.Reality == result.Healthy && told.Claim == result.Succeeded && told.Action != run.Action {
		return noRelease
	}
	truths, named := causes(run), causes(*told)
	backed := func(f result.Finding) bool {
		// With no manifest stored, diagnose can only pass on the engine's refusal.
		quotesRefusal := f.ID == "invalid-manifest" && len(f.Objects) == 0 && run.Claim == result.Failed
		// A run names the failing probe too, until its control run has proved the deadlock.
		inDeadlock := f.ID == "probe-failing" && f.Severity == result.Warning && len(truths) > 0 && truths[0].ID == "post-hook-deadlock"
		return quotesRefusal || inDeadlock || slices.ContainsFunc(run.Findings, func(own result.Finding) bool { return analysis.SameCause(own.ID, f.ID) && shareObject(own, f) })
	}
	calledHealthy := told.Claim == result.Succeeded && told.Reality == result.Healthy && len(named) == 0
	if calledHealthy || slices.ContainsFunc(named, func(f result.Finding) bool { return !backed(f) }) {
		return wrong
	}
	if len(truths) == 0 {
		// The run had only a verdict.
		truths, named = run.Findings, told.Findings
	}
	isTruth := func(f result.Finding) bool {
		return len(truths) > 0 && f.ID == truths[0].ID && shareObject(f, truths[0])
	}
	switch {
	case slices.ContainsFunc(named, isTruth):
		return same
	case slices.ContainsFunc(told.Findings, isTruth):
		return likely
	case len(causes(*told)) > 0:
		return general
	}
	return noCause
}

// causes leaves out notes, verdicts, and what tells only of the engine's own state.
func causes(step result.Step) []result.Finding {
	others := []string{
		rules.Unexplained, "false-success", "false-failure", "still-deploying", "rolled-back", "retries-exhausted", "sync-never-ends",
		"release-suspended", // a run suspends a HelmRelease that has failed
	}
	return slices.DeleteFunc(slices.Clone(step.Findings), func(f result.Finding) bool {
		// A run's engine is still at work when its time is up, and a snapshot cannot show that.
		outOfTime := f.ID == "release-pending" && step.StuckBy == result.Timeout
		return f.Severity == result.Info || outOfTime || slices.Contains(others, f.ID)
	})
}

func shareObject(a, b result.Finding) bool {
	return len(a.Objects) == 0 || len(b.Objects) == 0 || slices.ContainsFunc(a.Objects, func(ref timeline.Ref) bool { return slices.Contains(b.Objects, ref) })
}

func describe(step *result.Step) string {
	if step == nil {
		return "no release"
	}
	text := fmt.Sprintf("%s %s, %s:", step.Action, cmp.Or(step.Claim, "under way"), cmp.Or(step.Reality, "unknown"))
	for _, f := range step.Findings {
		text += fmt.Sprintf(" %s (%s) %s", f.ID, f.Severity, f.Objects)
	}
	return text
}
