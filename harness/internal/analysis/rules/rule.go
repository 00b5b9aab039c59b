// Package rules says what a rule is, and helps to word its findings. The rules are in its folders, by subject.
package rules

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rule is one kind of finding.
type Rule struct {
	ID string
	// Category is that of its folder. analysis.Rules fills it in.
	Category result.Category
	// Severity is that of its findings, and Varies says when it is another.
	Severity result.Severity
	Varies   string
	// Parent is the finding that this one is a kind of. A scenario, a config or a matcher that names the parent covers the child.
	// A finding that means "no rule knows why", such as unexplained or init-blocked, is nobody's parent.
	Parent string
	// Symptoms are the findings that this cause brings about. It hides them, and naming a symptom never covers its cause.
	Symptoms []string
	// Cause, Engines and Fix explain it in general.
	Cause, Engines, Fix string
	// Remedy takes the place of Fix for one who deploys the chart and cannot change it.
	Remedy string
	// Outcome is where its findings stand in a plan, if they do.
	Outcome result.Outcome
	// CuredBy is what could still end a wait that its findings block, unless a finding says otherwise.
	CuredBy Cure
	// OfPrograms marks a rule whose predictions depend on what the chart's programs do, so that a stand-in cannot test them.
	OfPrograms bool
	// Lacks is set if its findings say that the cluster is without something, which a user could supply.
	Lacks Lack

	// Find confirms from what was observed, and Predict foresees from the rendered chart. A rule has either or both.
	// A predicted error says that the step cannot go well. What only a run can settle is at most a warning.
	Find    func(facts.Step, Report)
	Predict func(facts.Prediction, Report)
}

// Lack is what a cluster may be without.
type Lack int

// The lacks.
const (
	LacksObject Lack = iota + 1
	LacksAPI
)

// Report takes a rule's findings, in the order in which they are to be shown.
type Report func(...Finding)

// OfChanges has a rule find and predict by one function, in a step that deploys over an earlier release, or retires one.
// A prediction has no events, so what that cites is left out there.
func OfChanges(rule Rule, find func(facts.Step, facts.Changes, Report)) Rule {
	rule.Find = func(e facts.Step, report Report) {
		if e.Redeploys() || e.Retires {
			find(e, e.Changes(), report)
		}
	}
	rule.Predict = func(p facts.Prediction, report Report) {
		if p.Redeploys() || p.Retires {
			find(p.Step, p.Changes(), report)
		}
	}
	return rule
}

// Gravity tells the rule's severity in words.
func (r Rule) Gravity() string {
	if r.Varies == "" {
		return string(r.Severity)
	}
	return string(r.Severity) + "; " + r.Varies
}

// Finding is a Finding whose ID, and severity if unset, its rule gives.
type Finding struct {
	result.Finding
	// CuredBy is what could end the wait that it blocks.
	CuredBy Cure
	// Remedy and Outcome go over the rule's. Affects has the objects that the outcome is about, if those are not all of its own.
	Remedy  string
	Outcome result.Outcome
	Affects []timeline.Ref
}

// Cure is the least that could end a wait. The default patience runs out only if the run holds nothing of that kind.
type Cure int

// The cures, from the likeliest.
const (
	Time         Cure = iota // whatever depends on a program that has started
	OtherProgram             // any that runs, as by writing to a shared volume
	APIWrite                 // by a program that has rights in the cluster
	ChartChange
)

// Complete fills in what a finding leaves to its rule.
func (r Rule) Complete(f Finding) Finding {
	f.ID = r.ID
	f.Severity = cmp.Or(f.Severity, r.Severity)
	f.Certainty = cmp.Or(f.Certainty, result.Settled)
	f.Fix = cmp.Or(f.Fix, r.Fix)
	f.Remedy, f.Outcome = cmp.Or(f.Remedy, r.Remedy), cmp.Or(f.Outcome, r.Outcome)
	f.CuredBy = cmp.Or(f.CuredBy, r.CuredBy)
	return f
}

// Unexplained is the ID of the finding that says that no rule knows the cause.
const Unexplained = "unexplained"
