package analysis

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rule is one kind of finding.
type Rule struct {
	ID string
	// Severity is that of its findings, and Varies says when it is another.
	Severity result.Severity
	Varies   string
	// Cause, Engines and Fix explain it in general.
	Cause, Engines, Fix string

	find func(Evidence) []finding
}

// Gravity tells the rule's severity in words.
func (r Rule) Gravity() string {
	if r.Varies == "" {
		return string(r.Severity)
	}
	return string(r.Severity) + "; " + r.Varies
}

// finding is a Finding whose ID, and severity if unset, its rule gives.
type finding struct {
	result.Finding
	// blocks marks a cause that keeps a wait from ending, which lets patience run out.
	blocks bool
}

// causeRules name what is wrong with a chart.
func causeRules() []Rule {
	return []Rule{
		// Hooks and Jobs.
		hookNeedsLaterResource(), needsDeletedObject(), needsMissingObject(), postHookDeadlock(),
		installHookReran(), hookSkipped(), hookOutOfTurn(), jobFailed(), jobNotRerun(),
		// Pods that do not become ready.
		initForbidden(), initNoSuchHost(), initDeadAddress(), initRefused(), initBlocked(), initNoDeadline(),
		imagePull(), containerCrashing(), probeFailing(),
		// Other things that an engine waits for.
		noAddress(), volumeUnbound(), resourceNotReady(),
		// What seatrial's own cluster, or a stand-in, cannot show.
		missingCRD(), clusterTooSmall(), needsRealProgram(),
		// What the API server or the engine refuses.
		invalidManifest(), toleratedFlaw(), immutableField(), fieldConflict(),
		// Upgrades and uninstalls.
		secretRegenerated(), configNotRolled(), needlessRollout(), oldPods(), crdNotUpgraded(), objectLost(), objectLeftBehind(),
		// Drift.
		outOfSync(), patchReverted(), driftUnnoticed(),
	}
}

// verdictRules compare the claim with reality.
func verdictRules() []Rule { return []Rule{falseSuccess(), falseFailure(), unexplained()} }

// Rules lists every kind of finding.
func Rules() []Rule { return slices.Concat(causeRules(), verdictRules()) }

// IDs lists the names of Rules.
func IDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Findings is what a step shows, the gravest first.
func Findings(e Evidence) []result.Finding {
	findings, rules := []result.Finding{}, Rules()
	if e.Action.IsEdit() {
		rules = []Rule{patchReverted()} // the step has watched nothing but its own write
	}
	for _, found := range e.apply(rules) {
		findings = append(findings, found.Finding)
	}
	gravity := []result.Severity{result.Error, result.Inconclusive, result.Warning, result.Info}
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Severity), slices.Index(gravity, b.Severity))
	})
	return findings
}

// inconclusive holds if the step's outcome is owed to seatrial's own surroundings.
func (e Evidence) inconclusive() bool {
	return slices.ContainsFunc(e.causes(), func(f finding) bool {
		return f.Severity == result.Inconclusive && (f.blocks || e.Claim == result.Failed)
	})
}

func (e Evidence) causes() []finding { return e.apply(causeRules()) }

func (e Evidence) apply(rules []Rule) []finding {
	var all []finding
	for _, rule := range rules {
		for _, found := range rule.find(e) {
			if found = rule.stamp(found); found.Objects == nil {
				found.Objects = []timeline.Ref{}
			} else if object, known := slices.Concat(e.Manifest, e.Previous).Find(found.Objects[0]); known {
				found.Template = object.Template
			}
			all = append(all, found)
		}
	}
	return all
}

func (r Rule) stamp(f finding) finding {
	f.ID, f.Severity, f.Fix = r.ID, cmp.Or(f.Severity, r.Severity), cmp.Or(f.Fix, r.Fix)
	return f
}
