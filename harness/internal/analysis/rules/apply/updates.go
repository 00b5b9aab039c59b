package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var immutableField = rules.Rule{
	ID: "immutable-field", Severity: result.Error,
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

func foreseeImmutable(p facts.Prediction, c *facts.Change, report rules.Report) {
	f, isJob := rules.About(c.Ref), c.Ref.Kind() == "Job"
	expires := isJob && c.Old.Text("spec", "ttlSecondsAfterFinished") != ""
	switch paths := c.Immutable(); {
	case len(paths) > 0:
		if f = sayingImmutable(f.QuotingPaths(paths), p.Action, c.New, paths); expires {
			f = f.Say("That holds until its ttlSecondsAfterFinished has removed the earlier Job.").Unsettled()
		}
		report(f)
	case c.Ref.Kind() == facts.ClaimKind && p.Semantics.Replaces && c.New.Text("spec", "volumeName") == "":
		f = f.Say("This engine replaces %s whole. Once the claim is bound, that would clear its spec.volumeName, "+
			"which Kubernetes does not allow.", facts.At(c.New))
		report(f.WithFix("deploy without force, or without Argo CD's Replace=true.").Unsettled())
	// Nothing has changed yet, but a Job's next image is sure to come.
	case isJob && p.SameChart && p.Action == result.Upgrade && !expires && !facts.MayBeRenamed(c.New):
		f = f.Say("%s is a plain Job with a fixed name. A Job's pod template cannot change, "+
			"so the first upgrade that gives it another image or setting will fail.", facts.At(c.New))
		report(f.At(c.Ref, "metadata.name").As(result.Warning).WithFix(renameJob))
	}
}

const renameJob = "name the Job after a hash of its inputs, or make it a hook."

func explainImmutable(e facts.Step, ref timeline.Ref, errs []facts.FieldError) rules.Finding {
	f := rules.About(ref)
	var paths []string
	for _, err := range errs {
		f, paths = f.Quoting(err.Immutable), append(paths, e.PathsBehind(err)...)
	}
	slices.Sort(paths)
	object := e.Changes().Of(ref).New
	object.Ref = ref
	return sayingImmutable(f, e.Action, object, slices.Compact(paths))
}

func sayingImmutable(f rules.Finding, action result.Action, object manifest.Object, paths []string) rules.Finding {
	ref := object.Ref
	f = f.At(ref, paths[0]).Say("This %s changes %s of %s, which Kubernetes does not allow.", action, rules.Few(paths), facts.At(object))
	switch {
	case ref.Kind() == "Job" && object.NamedByRevision:
		return f.Say("Its name comes from .Release.Revision, which under Argo CD is always 1.").WithFix("%s", rules.NameByHash)
	case ref.Kind() == "Job":
		return f.WithFix(renameJob)
	case ref.Kind() == "PersistentVolumeClaim", ref.Kind() == "PersistentVolume":
		return f.WithFix("keep that field as it is. To change it, create a second volume and copy the data. Do not just rename this one: the upgrade would delete it.")
	case slices.ContainsFunc(paths, func(path string) bool { return manifest.IsWithin(path, "spec.selector") }):
		return f.WithFix("keep the selector as it was installed. Put versions, and other labels that change, on the pod template only.")
	case ref.Kind() == "StatefulSet":
		return f.WithFix("keep that field as it is. If it must change, first run kubectl delete statefulset %s --cascade=orphan, "+
			"which leaves the pods and their claims as they are.", ref.Name())
	}
	return f
}

var fieldConflict = rules.Rule{
	ID: "field-conflict", Severity: result.Error,
	Cause:   "Another field manager has changed a field that the chart sets, so server-side apply reports a conflict.",
	Engines: "Helm 4. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
	Fix:     "if something else is meant to own the field, leave it out of the chart. Otherwise, upgrade with --force-conflicts.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.FailedFor(facts.RefusedConflict) {
			return
		}
		conflict := e.Refusals().Of(facts.RefusedConflict)[0]
		f, object := rules.About(e.Named()...).Quoting(e.Message), "an object"
		if len(f.Objects) > 0 {
			f, object = f.At(f.Objects[0], conflict.Path()), e.At(f.Objects[0])
		}
		const wording = "The chart sets %s of %s, but the field manager %s has changed that field and now owns it."
		report(f.Say(wording, conflict.Field, object, conflict.By))
	},
}
