package drift

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var outOfSync = rules.Rule{
	ID: "out-of-sync", Severity: result.Warning,
	Cause:   "Right after a sync, an object differs from what the chart renders. The cause is a random value, lookup, or another manager.",
	Engines: "Argo CD. With self-heal, it then syncs again and again.",
	Fix:     "pin the value, or list the field under the Application's ignoreDifferences, with RespectIgnoreDifferences=true.",
	Find: func(e facts.Step, report rules.Report) {
		for _, ref := range e.OutOfSync {
			if e.StandIn && ref.Kind() == "Pod" {
				continue // admission has changed it
			}
			object, _ := e.Rendered(ref)
			report(explainOutOfSync(e, object, rules.About(ref).Quoting("Argo CD lists "+string(ref)+" as OutOfSync.").
				Say("%s is out of sync right after its sync.", e.At(ref))))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Order.Compares {
			return
		}
		for _, object := range p.Applied() {
			if len(object.Random) == 0 || p.Order.IsHook(object) {
				continue
			}
			ignored := p.Ignored(object)
			object.Random = slices.DeleteFunc(slices.Clone(object.Random), func(path string) bool { return slices.Contains(ignored, path) })
			if len(object.Random) > 0 {
				report(sayingRandom(rules.About(object.Ref).Say("%s is out of sync right after its sync.", facts.At(object)), object))
			}
		}
	},
}

const ignore = "%s, or list %s under the Application's ignoreDifferences, with RespectIgnoreDifferences=true."

func sayingRandom(f rules.Finding, object manifest.Object) rules.Finding {
	f = f.At(object.Ref, object.Random[0]).QuotingPaths(object.Random).WithFix(ignore, "pin it in the values", rules.Few(object.Random))
	if object.LookedUp {
		return f.Say("The chart keeps %s with lookup, but lookup finds nothing under Argo CD, so each rendering generates a new value.", rules.Few(object.Random))
	}
	return f.Say("Each rendering gives %s another random value.", rules.Few(object.Random))
}

func explainOutOfSync(e facts.Step, object manifest.Object, f rules.Finding) rules.Finding {
	drifted := e.Drifted[object.Ref]
	if len(drifted) > 0 && len(object.Random) == 0 {
		f = f.At(object.Ref, drifted[0])
	}
	switch {
	case len(object.Random) > 0:
		return sayingRandom(f, object)
	case len(drifted) == 0:
		return f
	case slices.ContainsFunc(apiserver.Issues(object), func(issue apiserver.Issue) bool { return issue.Passing != "" }):
		return f.Say("The API server did not store %s.", rules.Few(drifted)).QuotingPaths(drifted).WithFix("correct the template, as tolerated-flaw says.")
	}
	for _, change := range slices.Backward(e.EventsOf(object.Ref, timeline.Changed)) {
		if fields := lists.Common(change.Fields, drifted); len(fields) > 0 && !change.ByEngine() {
			return f.Citing(timeline.Timeline{change}).QuotingPaths(fields).Say("Manager %s has changed %s.", change.Manager, rules.Few(fields)).
				WithFix(ignore, "leave the field to that manager", rules.Few(fields))
		}
	}
	return f.Say("The cluster does not store %s as it is sent. Either a mutating webhook or the API server changes it.", rules.Few(drifted)).
		QuotingPaths(drifted).WithFix(ignore, "write it as it is stored", rules.Few(drifted))
}
