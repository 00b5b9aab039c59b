package drift

import (
	"fmt"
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
	Cause: "Right after a sync, an object differs from what the chart renders. " +
		"The cause is a random value, lookup, another manager, or a field that the API server fills in, drops or rewrites.",
	Engines: "Argo CD. With self-heal, it then syncs again and again. Under server-side apply, a default inside a list is often enough.",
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
			if p.Deploys() && !p.Order.IsHook(object) {
				foreseeOutOfSync(p, object, report)
			}
		}
	},
}

func foreseeOutOfSync(p facts.Prediction, object manifest.Object, report rules.Report) {
	unsynced := func() rules.Finding {
		return rules.About(object.Ref).Say("%s is out of sync right after its sync.", facts.At(object))
	}
	if len(object.Random) > 0 {
		ignored := p.Ignored(object)
		object.Random = slices.DeleteFunc(slices.Clone(object.Random), func(path string) bool { return slices.Contains(ignored, path) })
	}
	if len(object.Random) > 0 {
		report(sayingRandom(unsynced(), object))
	}
	// The step before has told the rest.
	if p.SameChart && !p.TakesOver() {
		return
	}
	if changes := p.Unsynced(object); len(changes) > 0 {
		report(sayingStored(unsynced(), object, changes))
	}
	for _, w := range p.Overwritten(object) {
		f := rules.About(object.Ref).At(object.Ref, w.Field).Say("%s goes out of sync soon after each sync.", facts.At(object)).
			Say("%s, and the chart sets that field too.", w.Does).WithFix(ignore, "leave "+w.Field+" out of the chart", "it")
		if w.Unless != "" {
			f = f.Say("That holds unless %s.", w.Unless).Unsettled()
		}
		report(f)
	}
}

// sayingStored names the fields that the API server stores otherwise than they are sent. Old is the stored value.
func sayingStored(f rules.Finding, object manifest.Object, changes []facts.FieldChange) rules.Finding {
	var blank, added, dropped, rewritten []string
	for _, change := range changes {
		switch written, isWritten := object.Fields[change.Path]; {
		case change.New != "" && change.Old == "":
			dropped = append(dropped, change.Path)
		case isWritten && change.New == "" && slices.Contains([]string{"", "null", "0"}, written):
			blank = append(blank, change.Path)
		case isWritten:
			rewritten = append(rewritten, change.Path)
		case change.Old == "":
			added = append(added, change.Path)
		default:
			added = append(added, fmt.Sprintf("%s (%s)", change.Path, facts.Quoted(change.Old)))
		}
	}
	var fixes []string
	for _, group := range []struct {
		paths     []string
		does, fix string
	}{
		{blank, "The chart leaves %s empty, and the API server fills that in.", "leave out each key that has no value"},
		{added, "The API server adds %s, and Argo CD expects a sync to remove that.", "write out what the server adds"},
		{dropped, "The API server drops %s, and Argo CD expects to find that.", "leave out what the server drops"},
		{rewritten, "The API server does not store %s as it is sent.", "write the value as it is stored"},
	} {
		if len(group.paths) > 0 {
			f, fixes = f.Say(group.does, rules.Few(group.paths)), append(fixes, group.fix)
		}
	}
	const otherwise = "%s. Or turn on server-side diff, with the Application's annotation argocd.argoproj.io/compare-options: ServerSideDiff=true."
	return f.At(object.Ref, changes[0].Path).QuotingPaths(facts.PathsOf(changes)).WithFix(otherwise, rules.List(fixes))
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
	if len(object.Random) > 0 {
		return sayingRandom(f, object)
	}
	// A field that was added, or an empty one that was dropped, does not count as drift.
	drifted, changes := e.Drifted[object.Ref], e.Unsynced(object)
	if len(drifted) > 0 && slices.ContainsFunc(e.Server().Issues(object), func(issue apiserver.Issue) bool { return issue.Passing != "" }) {
		return f.At(object.Ref, drifted[0]).Say("The API server did not store %s.", rules.Few(drifted)).
			QuotingPaths(drifted).WithFix("correct the template, as tolerated-flaw says.")
	}
	differing := slices.Concat(drifted, facts.PathsOf(changes))
	for _, change := range slices.Backward(e.EventsOf(object.Ref, timeline.Changed)) {
		if fields := lists.Common(change.Fields, differing); len(fields) > 0 && !change.ByEngine() {
			return f.At(object.Ref, fields[0]).Citing(timeline.Timeline{change}).QuotingPaths(fields).
				Say("Manager %s has changed %s.", change.Manager, rules.Few(fields)).WithFix(ignore, "leave the field to that manager", rules.Few(fields))
		}
	}
	switch {
	case len(drifted) > 0:
		return f.At(object.Ref, drifted[0]).QuotingPaths(drifted).WithFix(ignore, "write it as it is stored", rules.Few(drifted)).
			Say("The cluster does not store %s as it is sent. Either a mutating webhook or the API server changes it.", rules.Few(drifted))
	case len(changes) > 0:
		return sayingStored(f, object, changes)
	}
	return f
}
