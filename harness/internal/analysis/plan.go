package analysis

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/consequences"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Plan is Predictions for the one who deploys the chart, with all that the step would do.
// Known are the findings of the release as it stands. Those of them that harm nothing are not told again.
func Plan(p facts.Prediction, known []result.Finding) ([]result.Finding, *result.Plan) {
	p.Step = facts.Of(p.Evidence)
	all := slices.DeleteFunc(forOperator(p.Step, predicted(p)), func(f rules.Finding) bool {
		isKnown := slices.ContainsFunc(known, func(old result.Finding) bool { return old.ID == f.ID && slices.Equal(old.Objects, f.Objects) })
		isBeside := slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { _, inChart := p.Rendered(ref); return !inChart })
		return f.ID == upgrade.ObjectRemoved || isKnown && (f.Severity != result.Error || p.IsIdle()) || p.IsIdle() && !isBeside
	})
	var told []result.Consequence
	for _, f := range all {
		for _, object := range affected(f) {
			told = append(told, result.Consequence{Outcome: f.Outcome, Object: object, Finding: f.ID})
		}
	}
	told = lists.UniqueBy(told, func(c result.Consequence) [2]string { return [2]string{string(c.Outcome), string(c.Object)} })
	return gravestFirst(all), consequences.Of(p, told)
}

// affected lists the objects that a finding's outcome is about.
func affected(f rules.Finding) []timeline.Ref {
	switch {
	case f.Outcome == "" || len(f.Objects) == 0, f.Outcome == result.OutcomeRefused && f.Severity != result.Error:
		return nil
	case f.Affects != nil:
		return f.Affects
	case f.Outcome == result.OutcomeNotRestarted:
		return lists.Filter(f.Objects, manifest.IsWorkload)
	}
	return f.Objects
}

// forOperator makes each loss an error, and gives the fixes that need no change to the chart.
func forOperator(e facts.Step, all []rules.Finding) []rules.Finding {
	return lists.Map(all, func(f rules.Finding) rules.Finding {
		if f.Outcome == result.OutcomeLost && (f.Severity == rulesByID()[f.ID].Severity || f.Affects != nil) {
			f.Severity = result.Error
		}
		if f.Fix = cmp.Or(f.Remedy, f.Fix); e.Retires && f.Outcome == result.OutcomeLost {
			f.Fix = upgrade.KeepPastUninstall
		}
		return f
	})
}

// Pending is the finding for the upgrade of a live release in which an operation is under way, or was killed.
func Pending(p facts.Pending) result.Finding {
	f := handover.Pending(p)
	f.Objects = []timeline.Ref{}
	return f
}

// NamespaceGoes is the finding for a release whose Namespace a repository deletes.
func NamespaceGoes(namespace, release string, place result.ValueLocation) result.Finding {
	f := upgrade.NamespaceGoes(namespace, release)
	f.Values = []result.ValueLocation{place}
	return f
}
