package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var immutableField = rules.Rule{
	ID: "immutable-field", Severity: result.Error, Outcome: result.OutcomeRefused,
	Varies: "a predicted warning for a plain Job that a later upgrade would break, or that its TTL may have removed",
	Cause:  "An upgrade changes a field that Kubernetes does not allow to change, such as a Job's pod template, a workload's selector or a StatefulSet's claim templates.",
	Engines: "All. A Job that is named after .Release.Revision fails only under Argo CD, where that name never changes. " +
		"Argo CD replaces a binding whose roleRef has changed, but not under server-side apply from 3.3.13, 3.4.5 and 3.5.",
	Fix: "keep that field the same between releases, or give the object a new name when it changes.",
	Find: func(e facts.Step, report rules.Report) {
		var objects []timeline.Ref
		refused := map[timeline.Ref][]facts.FieldError{}
		for _, err := range e.FieldErrors() {
			if err.Immutable != "" {
				objects, refused[err.Object] = append(objects, err.Object), append(refused[err.Object], err)
			}
		}
		for _, ref := range lists.Unique(objects) {
			report(explainImmutable(e, ref, refused[ref]))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, c := range p.Updates() {
			if !c.Recreatable && !p.Order.IsHook(c.New) {
				foreseeImmutable(p, c, report)
			}
		}
	},
}

// refusalsOf lists those of an update that pass the test, unless the engine would get round them.
func refusalsOf(c *facts.Change, test func(facts.RefusedUpdate) bool) []facts.RefusedUpdate {
	if c.Recreatable {
		return nil
	}
	// A chart that reads the live object may write back what a controller has set. Without a cluster, lookup cannot show that.
	found := lists.Filter(c.Refusals(), func(u facts.RefusedUpdate) bool {
		return test(u) && (!c.New.LookedUp || !u.Unsure || !isConflict(u))
	})
	// What is sure is told alone.
	if sure := lists.Filter(found, func(u facts.RefusedUpdate) bool { return !u.Unsure }); len(sure) > 0 {
		return sure
	}
	return found
}

func isImmutable(u facts.RefusedUpdate) bool { return u.Immutable }

func isConflict(u facts.RefusedUpdate) bool { return u.Reason == apiserver.Conflict }

func changesOf(refused []facts.RefusedUpdate) (changes []facts.FieldChange) {
	for _, u := range refused {
		changes = append(changes, u.Changes...)
	}
	return sorted(changes)
}

func sorted(changes []facts.FieldChange) []facts.FieldChange {
	return slices.SortedFunc(slices.Values(lists.Unique(changes)), func(a, b facts.FieldChange) int { return cmp.Compare(a.Path, b.Path) })
}

// sayingController adds what the cluster itself has to do with a refusal.
func sayingController(f rules.Finding, u facts.RefusedUpdate) rules.Finding {
	if u.Controller != nil {
		f = f.Say("%s.", u.Controller.Does)
	}
	if u.Unsure && u.Controller != nil && u.Controller.Unless != "" {
		f = f.Say("So the write is refused, unless %s.", u.Controller.Unless)
	}
	if u.Unsure {
		return f.Unsettled()
	}
	return f
}

func foreseeImmutable(p facts.Prediction, c *facts.Change, report rules.Report) {
	isJob := c.Ref.Kind() == "Job"
	expires := isJob && c.Old.Text("spec", "ttlSecondsAfterFinished") != ""
	switch refused := refusalsOf(c, isImmutable); {
	case len(refused) > 0:
		f := sayingController(explainForeseen(p, c, refused), refused[0])
		if expires && !refused[0].Unsure {
			f = f.Say("That holds until its ttlSecondsAfterFinished has removed the earlier Job.").Unsettled()
		}
		report(f)
	// Nothing has changed yet, but a Job's next image is sure to come.
	case isJob && p.SameChart && p.Action == result.Upgrade && !expires && !facts.MayBeRenamed(c.New):
		f := rules.About(c.Ref).Say("%s is a plain Job with a fixed name. A Job's pod template cannot change, "+
			"so the first upgrade that gives it another image or setting will fail.", facts.At(c.New))
		report(f.At(c.Ref, "metadata.name").As(result.Warning).WithFix("%s", rules.NameByHash))
	}
}

func explainForeseen(p facts.Prediction, c *facts.Change, refused []facts.RefusedUpdate) rules.Finding {
	f, changes := rules.About(c.Ref), changesOf(refused)
	paths := facts.PathsOf(changes)
	if c.ReplacesWhole() && len(lists.Common(paths, c.Changed())) == 0 {
		return f.At(c.Ref, paths[0]).QuotingPaths(paths).WithFix("deploy without force, or without Argo CD's Replace=true.").
			Say("This engine replaces %s whole. That would clear %s, which Kubernetes does not allow.", facts.At(c.New), rules.Few(paths))
	}
	f = sayingImmutable(f, p.Step, c.New, changes)
	if by := refused[0].Controller; by != nil && len(changes) == 1 {
		return f.WithFix("leave %s out of the chart, key and all, or write the value that the live object has.", by.Field)
	}
	return f
}

func explainImmutable(e facts.Step, ref timeline.Ref, errs []facts.FieldError) rules.Finding {
	f := rules.About(ref)
	var changes []facts.FieldChange
	for _, err := range errs {
		behind := e.ChangesBehind(err)
		if len(behind) == 0 {
			behind = []facts.FieldChange{{Path: err.Field}}
		}
		f, changes = f.Quoting(err.Immutable), append(changes, behind...)
	}
	object := e.Changes().Of(ref).New
	object.Ref = ref
	return sayingImmutable(f, e, object, sorted(changes))
}

// sayingValues tells the old and the new value of the first few changes that show them.
func sayingValues(f rules.Finding, changes []facts.FieldChange) rules.Finding {
	const most = 3
	shown := lists.Filter(changes, func(change facts.FieldChange) bool { return change.Old != change.New })
	for _, change := range shown[:min(len(shown), most)] {
		subject := change.Path
		if len(changes) == 1 {
			subject = "It"
		}
		f = f.Say("%s goes from %s to %s.", subject, facts.Quoted(change.Old), facts.Quoted(change.New))
	}
	return f
}

func sayingImmutable(f rules.Finding, e facts.Step, object manifest.Object, changes []facts.FieldChange) rules.Finding {
	ref, paths := object.Ref, facts.PathsOf(changes)
	f = f.At(ref, paths[0]).QuotingPaths(paths).
		Say("This %s changes %s of %s, which Kubernetes does not allow.", e.Action, rules.Few(paths), facts.At(object))
	remove := fmt.Sprintf("run kubectl delete %s %s%s", strings.ToLower(ref.Kind()), ref.Name(), e.NamespaceFlag(ref))
	f = sayingValues(f, changes).WithRemedy("%s", remedyForImmutable(ref, paths, remove))
	switch {
	case ref.Kind() == "Job" && object.NamedByRevision:
		return f.Say("Its name comes from .Release.Revision, which under Argo CD is always 1.").WithFix("%s", rules.NameByHash)
	case ref.Kind() == "Job":
		return f.WithFix("%s", rules.NameByHash)
	case ref.Kind() == "PersistentVolumeClaim", ref.Kind() == "PersistentVolume":
		return f.WithFix("keep that field as it is. To change it, create a second volume and copy the data. Do not just rename this one: the upgrade would delete it.")
	case slices.ContainsFunc(paths, func(path string) bool { return manifest.IsWithin(path, "spec.selector") }):
		return f.WithFix("%s", selectorFix(changes))
	case ref.Kind() == "StatefulSet":
		return f.WithFix("keep that field as it is. If it must change, first %s --cascade=orphan, "+
			"which leaves the pods and their claims as they are.", remove)
	}
	return f
}

func selectorFix(changes []facts.FieldChange) string {
	const fix = "keep the selector as it was installed. Put versions, and other labels that change, on the pod template only."
	isInstalledVersion := func(change facts.FieldChange) bool {
		return change.Old != "" && (strings.HasSuffix(change.Path, "version") || strings.HasSuffix(change.Path, "chart"))
	}
	if slices.ContainsFunc(changes, isInstalledVersion) {
		return fix + " To take such a label out of an installed selector, delete the workload once, which stops its pods."
	}
	return fix
}

func remedyForImmutable(ref timeline.Ref, paths []string, remove string) string {
	ofSelector := slices.ContainsFunc(paths, func(path string) bool { return manifest.IsWithin(path, "spec.selector") })
	switch {
	case ref.Kind() == "PersistentVolumeClaim", ref.Kind() == "PersistentVolume", facts.IsCRD(ref):
		return "set the value back to what is installed. Do not delete the object: its data would go with it."
	case ref.Kind() == "StatefulSet" && !ofSelector:
		return remove + " --cascade=orphan first. Its pods and claims stay as they are."
	case manifest.IsWorkload(ref):
		return remove + " first. It is down until the upgrade has made it again."
	}
	return remove + " first. The upgrade makes it again."
}
