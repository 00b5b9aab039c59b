package result

import (
	"cmp"
	"slices"
)

// Kind says which command made a report.
type Kind string

// The kinds of report.
const (
	RunReport      Kind = "run" // scenarios, judged by their expectations
	CheckReport    Kind = "check"
	LintReport     Kind = "lint"
	PlanReport     Kind = "plan"
	DiagnoseReport Kind = "diagnose"
)

// Action is what a step does.
type Action string

// Actions that an engine carries out.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Redeploy  Action = "redeploy" // deploy again with no change
	Rollback  Action = "rollback"
	Interrupt Action = "interrupt" // an upgrade that is killed half-way, and then tried again
	Test      Action = "test"
	Uninstall Action = "uninstall"
)

// Actions on the cluster, in which no engine takes part.
const (
	Apply   Action = "apply"
	Patch   Action = "patch"
	Scale   Action = "scale"
	Delete  Action = "delete"
	Restart Action = "restart" // roll a workload's pods
	Hold    Action = "hold"    // only watch
	Exec    Action = "exec"    // run a command in a pod
)

// ByEngine reports whether an engine carries out the action, and so gives a claim.
func (a Action) ByEngine() bool {
	return slices.Contains([]Action{Install, Upgrade, Redeploy, Rollback, Interrupt, Test, Uninstall}, a)
}

// IsEdit reports whether the action is one write to a live object. Such a step ends with that write, and has no reality.
func (a Action) IsEdit() bool { return a == Patch || a == Scale || a == Delete }

// Status says whether a step has an answer.
type Status string

// The statuses of a step.
const (
	Judged      Status = "judged"
	Linted      Status = "linted"      // it was not taken: its findings are predictions
	Unsupported Status = "unsupported" // the engine has no such action
	Skipped     Status = "skipped"     // it was left out, or the run ended before it
	Errored     Status = "error"       // a fault of the harness or its surroundings
)

// Claim is what the engine said of a step.
type Claim string

// The claims of an engine.
const (
	Succeeded Claim = "succeeded"
	Failed    Claim = "failed" // a definite error
	Stuck     Claim = "stuck"  // still waiting when time ran out, or proved unable to finish
)

// StuckBy says how a stuck step was ended.
type StuckBy string

// The ways in which a stuck step ends.
const (
	Proved     StuckBy = "proved"
	NoProgress StuckBy = "no-progress"
	Timeout    StuckBy = "timeout"
)

// Reality is what the cluster showed, by one rule for all engines.
type Reality string

// The realities of a release.
const (
	Healthy   Reality = "healthy"
	Unhealthy Reality = "unhealthy"
)

// Severity says how much a finding matters.
type Severity string

// The severities of a finding.
const (
	Error        Severity = "error"
	Warning      Severity = "warning"
	Info         Severity = "info"
	Inconclusive Severity = "inconclusive"
)

// Compare orders severities from the gravest: error, inconclusive, warning, info. It is negative if s is graver than other.
func (s Severity) Compare(other Severity) int {
	mildestFirst := []Severity{Info, Warning, Inconclusive, Error}
	return cmp.Compare(slices.Index(mildestFirst, other), slices.Index(mildestFirst, s))
}

// Basis says what a finding rests on.
type Basis string

// The bases of a finding.
const (
	Predicted Basis = "predicted" // the rendered chart, and what the engine is known to do
	Observed  Basis = "observed"  // a cluster
)

// Certainty says whether a finding's basis is enough to decide it.
type Certainty string

// The certainties of a finding.
const (
	Settled  Certainty = "settled"
	NeedsRun Certainty = "needs-run" // a prediction that only a run can settle
	TooEarly Certainty = "too-early" // a fault of a live release that may yet pass
)

// Category is the subject of a finding.
type Category string

// The categories of findings.
const (
	CategoryHooks    Category = "hooks"
	CategoryWaits    Category = "waits"
	CategoryPods     Category = "pods"
	CategoryApply    Category = "apply"
	CategoryUpgrade  Category = "upgrade"
	CategoryDrift    Category = "drift"
	CategoryHandover Category = "handover"
	CategoryLive     Category = "live"
	CategoryVerdict  Category = "verdict"
)
