package apply

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// immutable holds the words in which the API server refuses to change a field.
var immutable = regexp.MustCompile(`(?:[Ff]ield|[Vv]alue) is immutable|is immutable after creation|may not change once set|cannot change roleRef|` +
	`Forbidden: (?:updates to statefulset spec|updates to \w+ are forbidden|pod updates may not change fields|may not be changed in an update|field can not be less than)`)

func immutableField() rules.Rule {
	return rules.Rule{
		ID: "immutable-field", Severity: result.Error,
		Varies: "a predicted warning for a plain Job that a later upgrade would break, or that its TTL may have removed",
		Cause:  "An upgrade changes a field that Kubernetes does not allow to change, such as a Job's pod template, a workload's selector or a StatefulSet's claim templates.",
		Engines: "All. A Job that is named after .Release.Revision fails only under Argo CD, where that name never changes. " +
			"Argo CD replaces a binding whose roleRef has changed, but not under server-side apply from 3.3.13, 3.4.5 and 3.5.",
		Fix: "keep that field the same between releases, or give the object a new name when it changes.",
		Find: func(e facts.Step) []rules.Finding {
			var objects []timeline.Ref
			refused := map[timeline.Ref][]fieldError{}
			for _, err := range fieldErrors(e) {
				if immutable.MatchString(err.text) {
					objects, refused[err.object] = including(objects, err.object), append(refused[err.object], err)
				}
			}
			var found []rules.Finding
			for _, ref := range objects {
				found = append(found, explainImmutable(e, ref, refused[ref]))
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			for _, u := range p.Updates() {
				if f, refused := foreseeImmutable(p, u); refused {
					found = append(found, f)
				}
			}
			return found
		},
	}
}

func foreseeImmutable(p facts.Prediction, u facts.Update) (rules.Finding, bool) {
	object, ttl := u.New, u.Old.Fields["spec.ttlSecondsAfterFinished"]
	isJob := object.Ref.Kind() == "Job"
	switch {
	case p.Order.IsHook(object), p.HasSyncOption(object, "Force=true"), isJob && ttl == "0":
		return rules.Finding{}, false // it is created anew
	case strings.HasSuffix(object.Ref.Kind(), "RoleBinding") && reconcilesRBAC(p, object):
		return rules.Finding{}, false
	}
	expires := isJob && ttl != "" && ttl != "null"
	if paths := withoutEntryNames(apiserver.ImmutableChanges(u.Old, u.New, func(in ...string) []string { return p.Changes(u, in...) })); len(paths) > 0 {
		f := sayingImmutable(rules.About(object.Ref).QuotingPaths(paths), p.Action, object, paths)
		if expires {
			f = f.Say("That holds until its ttlSecondsAfterFinished has removed the earlier Job.").Unsettled()
		}
		return f, true
	}
	if object.Ref.Kind() == "PersistentVolumeClaim" && p.Semantics.Replaces && object.Fields["spec.volumeName"] == "" {
		return rules.About(object.Ref).WithFix("deploy without force, or without Argo CD's Replace=true.").
			Say("This engine replaces %s whole. Once the claim is bound, that would clear its spec.volumeName, which Kubernetes does not allow.", facts.At(object)).Unsettled(), true
	}
	// Nothing has changed yet, but a Job's next image is sure to come.
	isTrap := isJob && p.SameChart && p.Action == result.Upgrade && !expires && !object.NamedByRevision && !changingName.MatchString(object.Ref.Name())
	return rules.About(object.Ref).At(object.Ref, "metadata.name").As(result.Warning).WithFix(renameJob).
		Say("%s is a plain Job with a fixed name. A Job's pod template cannot change, so the first upgrade that gives it another image or setting will fail.", facts.At(object)), isTrap
}

// reconcilesRBAC holds where a sync runs kubectl auth reconcile, which deletes a binding whose role has changed and creates it again.
func reconcilesRBAC(p facts.Prediction, binding manifest.Object) bool {
	return p.Order.Syncs && (p.Semantics.AlwaysReconcilesRBAC || !p.AppliesOnServer(binding) && !p.Replaces(binding))
}

// changingName matches a name that seems to hold a hash, a version or a number.
var changingName = regexp.MustCompile(`[-.]([0-9a-f]{6,}([-.]|$)|v?\d+[-.]\d+|[a-z]*\d[a-z0-9]*$)`)

const renameJob = "name the Job after a hash of its inputs, or make it a hook."

func explainImmutable(e facts.Step, ref timeline.Ref, errs []fieldError) rules.Finding {
	f := rules.About(ref)
	var paths []string
	for _, err := range errs {
		paths = append(paths, pathsBehind(e, err)...)
		// The words between are the field's whole value.
		f = f.Quoting(err.heading + " " + err.field + ": … " + immutable.FindString(err.text))
	}
	slices.Sort(paths)
	object, _ := e.Manifest.Find(ref)
	object.Ref = ref
	return sayingImmutable(f, e.Action, object, slices.Compact(paths))
}

func sayingImmutable(f rules.Finding, action result.Action, object manifest.Object, paths []string) rules.Finding {
	ref := object.Ref
	f = f.At(ref, paths[0]).Say("This %s changes %s of %s, which Kubernetes does not allow.", action, rules.Few(paths), facts.At(object))
	changes := func(field string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return manifest.IsWithin(path, field) })
	}
	switch {
	case ref.Kind() == "Job" && object.NamedByRevision:
		return f.Say("Its name comes from .Release.Revision, which under Argo CD is always 1.").WithFix("%s", rules.NameByHash)
	case ref.Kind() == "Job":
		return f.WithFix(renameJob)
	case ref.Kind() == "PersistentVolumeClaim", ref.Kind() == "PersistentVolume":
		return f.WithFix("keep that field as it is. To change it, create a second volume and copy the data. Do not just rename this one: the upgrade would delete it.")
	case changes("spec.selector"):
		return f.WithFix("keep the selector as it was installed. Put versions, and other labels that change, on the pod template only.")
	case ref.Kind() == "StatefulSet":
		return f.WithFix("keep that field as it is. If it must change, first run kubectl delete statefulset %s --cascade=orphan, "+
			"which leaves the pods and their claims as they are.", ref.Name())
	}
	return f
}

// pathsBehind narrows the field that the API server names, often just "spec", to the paths in it that the step changes.
func pathsBehind(e facts.Step, err fieldError) []string {
	paths := slices.DeleteFunc(changedPaths(e, err.object), func(path string) bool { return !manifest.IsWithin(path, err.field) || mayChange(err, path) })
	if len(paths) == 0 {
		return []string{err.field}
	}
	return withoutEntryNames(paths)
}

// withoutEntryNames leaves out the name of a list's entry, which the paths of its other fields hold already.
func withoutEntryNames(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		entry, isName := strings.CutSuffix(path, "].name")
		return isName && slices.ContainsFunc(paths, func(other string) bool { return other != path && manifest.IsWithin(other, entry+"]") })
	})
}

// changedPaths prefers a comparison with the live object, since the previous manifest may have been refused too,
// or may have left a field to its default. Only the previous manifest shows what was removed.
func changedPaths(e facts.Step, ref timeline.Ref) []string {
	paths := slices.Clone(e.Drifted[ref])
	current, _ := e.Manifest.Find(ref)
	previous, known := e.Previous.Find(ref)
	if !known {
		return paths
	}
	for _, path := range previous.Fields.Differences(current.Fields) {
		if _, stays := current.Fields[path]; !stays || len(e.Drifted[ref]) == 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// mayChange reports whether a path is one of the exceptions in a spec that is otherwise immutable.
func mayChange(err fieldError, path string) bool {
	if err.field != "spec" {
		return false
	}
	field, _, _ := strings.Cut(strings.TrimPrefix(path, "spec."), ".")
	field, _, _ = strings.Cut(field, "[")
	switch err.object.Kind() {
	case "StatefulSet":
		return strings.Contains(err.text, "'"+field+"'") // the list differs between versions of Kubernetes
	case "PersistentVolumeClaim":
		return manifest.IsWithin(path, "spec.resources.requests") || field == "volumeAttributesClassName"
	case "Pod":
		return apiserver.MayChangeInPod(path)
	}
	return false
}
