package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// isOf tests whether a finding is one of the rules'.
func isOf(some ...rules.Rule) func(rules.Finding) bool {
	return func(f rules.Finding) bool {
		return slices.ContainsFunc(some, func(rule rules.Rule) bool { return rule.ID == f.ID })
	}
}

// liveFindings is what the rules find in a live release, less what could not be seen or is too early to say.
func liveFindings(e facts.Step) (kept []rules.Finding) {
	all := observed(e)
	if terminating := lists.Filter(all, isOf(live.NamespaceTerminating)); len(terminating) > 0 {
		return terminating
	}
	// A false success or failure compares the claim with the cluster, and so needs both.
	cannotCompare := e.Record.Unclaimed || e.Refused() && (e.Record.Partial || e.Record.Remote)
	isRepaired := slices.ContainsFunc(all, isOf(live.Repaired))
	for _, f := range slices.Concat(all, leftUnexplained(e, all)) {
		isVerdict := isOf(verdictRules()...)(f)
		switch {
		case isOf(live.ObjectGone)(f) && isExplained(all, f.Objects[0], live.OfObjects...):
			continue
		case f.ID == live.StaleSettings.Parent:
			continue // it would take any pod for an old one, since a listing shows no change to a template
		case isOf(live.Rules...)(f) && !f.Blocks:
		case restsOnUnread(e, f), isVerdict && (e.Record.TooEarly || isRepaired):
			continue
		case isVerdict && f.ID != rules.Unexplained && cannotCompare:
			continue
		case e.Record.TooEarly && f.Severity != result.Info:
			f = f.TooEarly()
		case f.Severity == result.Warning && isOfService(f) && e.CutsOff(f.Objects[0]):
			f = f.As(result.Error)
		}
		kept = append(kept, f)
	}
	return blameEdits(kept)
}

func isOfService(f rules.Finding) bool {
	return f.ID == "service-selects-nothing" || f.ID == "service-wrong-port"
}

// restsOnUnread holds for a finding about an object that could not be read. The kubelet's own word on a Secret or a ConfigMap stands.
func restsOnUnread(e facts.Step, f rules.Finding) bool {
	return f.ID != rules.Unexplained && slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool {
		return e.IsUnread(ref) && (!f.Blocks || ref.Kind() != "Secret" && ref.Kind() != "ConfigMap")
	})
}

// isExplained holds if an error or a blocking finding, of another rule than those given, is about the object.
func isExplained(all []rules.Finding, object timeline.Ref, except ...rules.Rule) bool {
	return slices.ContainsFunc(all, func(f rules.Finding) bool {
		return explains(f) && slices.Contains(f.Objects, object) && !isOf(except...)(f)
	})
}

// leftUnexplained keeps an error such as a failing CronJob from passing for the cause of an unready workload beside it.
func leftUnexplained(e facts.Step, all []rules.Finding) []rules.Finding {
	mayBeCause := func(f rules.Finding) bool {
		return f.ID == rules.Unexplained || explains(f) && !isOf(falseSuccess)(f) && (f.Blocks || !isOf(live.Rules...)(f))
	}
	if e.Claim != result.Succeeded || inconclusive(e) || slices.ContainsFunc(all, mayBeCause) {
		return nil
	}
	for _, problem := range e.PassingProblems() {
		if !isExplained(all, problem.Object, falseSuccess) {
			f := rules.About(problem.Object).Say("%s %s, and no rule knows the cause.", e.At(problem.Object), problem.Problem)
			f = withClues(e, f.WithFix("start from the evidence, and from kubectl describe on its pods."))
			return complete(unexplained, []rules.Finding{f}, e, result.Observed)
		}
	}
	return nil
}

// blameEdits makes an error of an edit by hand, if another finding points to the field that it changed.
func blameEdits(all []rules.Finding) []rules.Finding {
	for i, edit := range all {
		isAtEdit := func(at result.Location) bool {
			return at.Field != "" && slices.ContainsFunc(edit.Locations, func(edited result.Location) bool {
				return edited.Object == at.Object && manifest.IsWithin(edited.Field, at.Field)
			})
		}
		if !isOf(live.EditedByHand)(edit) || edit.Severity != result.Warning {
			continue
		}
		harm, harms := lists.First(all, func(f rules.Finding) bool {
			return f.Severity != result.Info && !isOf(live.OfObjects...)(f) && slices.ContainsFunc(f.Locations, isAtEdit)
		})
		if harms {
			all[i] = edit.As(result.Error).Say("The finding %s is about what was edited.", harm.ID)
		}
	}
	return all
}
