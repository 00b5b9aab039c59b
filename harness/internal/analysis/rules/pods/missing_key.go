package pods

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var missingKey = rules.Rule{
	ID: "missing-key", Severity: result.Error, Lacks: rules.LacksObject, CuredBy: rules.APIWrite,
	Symptoms: []string{"job-failed"},
	Varies:   "inconclusive if a stand-in replaced a program that might have written the key; a predicted warning if a program of the chart may write it, or for a CronJob",
	Cause:    "A pod cannot start, because it reads a key that its Secret or ConfigMap does not have.",
	Engines:  everyEngineWaits,
	Fix:      "correct the key in the pod's reference, or add the key to the Secret or ConfigMap.",
	Find: func(e facts.Step, report rules.Report) {
		for _, trouble := range e.Troubles() {
			reports := trouble.StartErrors.Where(func(s facts.Symptom) bool { return s.AbsentKey != nil })
			if len(reports) == 0 {
				continue
			}
			reader, _ := e.Rendered(trouble.Subject)
			for _, source := range reader.Needs {
				findKeysMissingIn(e, reader, source, reports, report)
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, reader := range p.Applied() {
			for _, source := range reader.Needs {
				foreseeMissingKeys(p, reader, source, report)
			}
		}
		if p.Deploys() && len(p.Supplied) > 0 {
			for _, reader := range lists.Filter(p.Ordinary(), facts.WantsPods) {
				foreseeMissingSuppliedKeys(p, reader, report)
			}
		}
	},
}

func findKeysMissingIn(e facts.Step, reader manifest.Object, source timeline.Ref, reports facts.Symptoms, report rules.Report) {
	live, seen := e.Live.Find(source)
	missing := slices.DeleteFunc(reader.NeededKeys(source), func(key string) bool {
		if seen {
			return slices.Contains(live.Keys, key)
		}
		// An object that was there before the run is not recorded, so the kubelet's word must do.
		absent := facts.AbsentKey{Key: key, Source: manifest.Short(source)}
		return !slices.ContainsFunc(reports, func(s facts.Symptom) bool { return *s.AbsentKey == absent })
	})
	if len(missing) == 0 {
		return
	}
	f := sayingMissingKeys(e, reader, source, missing).Blocking().Citing(reports[len(reports)-1:].Events())
	if seen {
		f = sayingKeys(f, source, live.Keys, missing[0])
	}

	rendered, _ := e.Rendered(source)
	switch late, isLate := sayingLateKey(e, f, reader, rendered); {
	case !hasKeys(rendered, missing):
		if e.StandIn && mayBeWritten(e, reader, source) {
			f = f.As(result.Inconclusive).Say("A stand-in replaced a program that might have written it.")
			f = f.WithFix("run the real programs, without --stand-in.")
		}
		report(f)
	case isLate:
		report(late)
	case e.Answered(): // until then, the engine may be about to write the key
		f = f.Say("The chart has that key, but the object in the cluster does not.")
		report(f.WithFix("find what changed %s, and deploy the chart's version again.", source))
	}
}

func foreseeMissingKeys(p facts.Prediction, reader manifest.Object, ref timeline.Ref, report rules.Report) {
	source, inChart := p.Rendered(ref)
	if !inChart || !facts.WantsPods(reader) && reader.Ref.Kind() != "CronJob" || !facts.HasPods(reader) {
		return
	}
	forms := p.Schedule().FormsSeenBy(reader, source)
	needed := lists.Map(facts.KeyNeeds(reader, ref), func(need manifest.Reference) string { return need.Key })
	missing := slices.DeleteFunc(needed, func(key string) bool {
		return slices.ContainsFunc(forms, func(form manifest.Object) bool { return facts.HasKey(form, key) })
	})
	if len(forms) == 0 || len(missing) == 0 || slices.ContainsFunc(forms, facts.IsFilledLater) {
		return
	}
	f := sayingMissingKeys(p.Step, reader, ref, missing)
	f = sayingKeys(f, ref, facts.KeysOf(forms[len(forms)-1]), missing[0])
	if hasKeys(source, missing) {
		var isLate bool
		if f, isLate = sayingLateKey(p.Step, f, reader, source); !isLate {
			return // it waits for a later wave or hook, which other rules tell
		}
	}
	if p.Grants().AllowAnyone(facts.Writing(ref, p.NamespaceOf(source), "update", "patch")) {
		report(f.Say("A program of the chart is allowed to write the key.").Unsettled())
	} else {
		report(neverStarting(p, f, reader))
	}
}

// foreseeMissingSuppliedKeys is for a Secret or a ConfigMap that stands beside the release. One with no key at all is yet to be filled.
func foreseeMissingSuppliedKeys(p facts.Prediction, reader manifest.Object, report rules.Report) {
	for _, ref := range reader.Needs {
		source, isSupplied := p.Supplied.Find(ref)
		if _, inChart := p.Rendered(ref); inChart || !isSupplied || p.MayBeAmended(source) || len(facts.KeysOf(source)) == 0 {
			continue
		}
		needed := lists.Map(facts.KeyNeeds(reader, ref), func(need manifest.Reference) string { return need.Key })
		if missing := slices.DeleteFunc(needed, func(key string) bool { return facts.HasKey(source, key) }); len(missing) > 0 {
			f := sayingKeys(sayingMissingKeys(p.Step, reader, ref, missing), ref, facts.KeysOf(source), missing[0])
			report(neverStarting(p, f.WithFix("give %s that key, or set the value that names the key.", ref), reader))
		}
	}
}

func hasKeys(source manifest.Object, keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !facts.HasKey(source, key) })
}

func sayingMissingKeys(e facts.Step, reader manifest.Object, source timeline.Ref, missing []string) rules.Finding {
	f := rules.About(reader.Ref, source)
	for _, need := range facts.KeyNeeds(reader, source) {
		if need.Key == missing[0] {
			f = f.At(reader.Ref, need.KeyField).At(source, "data")
		}
	}
	return f.Say("%s cannot start a pod: it reads %s of %s, and there is no such key.", facts.At(reader), nameKeys(missing), e.At(source))
}

func sayingKeys(f rules.Finding, source timeline.Ref, keys []string, wanted string) rules.Finding {
	if len(keys) == 0 {
		return f.Say("%s is empty.", source)
	}
	// The nearest key goes first, since a long list is cut.
	nearest, _ := suggest.Nearest(wanted, keys)
	others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == nearest })
	return f.Say("%s has only %s.", source, nameKeys(append([]string{nearest}, others...)))
}

// sayingLateKey explains a key that the chart has, if the engine's order keeps it from the reader.
func sayingLateKey(e facts.Step, f rules.Finding, reader, source manifest.Object) (rules.Finding, bool) {
	switch {
	case e.Order.IsHook(reader) && e.Order.Awaits(reader, source, e.Action):
		return f.Say("The chart adds that key, but the engine updates %s only after the hook has ended.", source.Ref).
			WithFix("give the hook its own copy of %s, under another name, as a %s hook of lower weight.",
				source.Ref, rules.HookOf(reader)), true
	case e.Order.IsHook(source) && e.Order.Phase(source, e.Action) == lifecycle.Never:
		return f.Say("The chart adds that key, but %s is a %s hook, which this step does not run.", source.Ref, rules.HookOf(source)).
			WithFix("put the new key in another object, which the engine creates in this step."), true
	}
	return f, false
}

func mayBeWritten(e facts.Step, reader manifest.Object, source timeline.Ref) bool {
	started := func(ref timeline.Ref) bool { return e.HistoryOf(ref).Has(ref, timeline.Created) }
	_, possible := facts.MakerOf(e.Manifest, source, e.NamespaceOf(reader), started)
	return possible
}

func nameKeys(keys []string) string {
	if len(keys) == 1 {
		return "the key " + keys[0]
	}
	return "the keys " + rules.Few(keys)
}
