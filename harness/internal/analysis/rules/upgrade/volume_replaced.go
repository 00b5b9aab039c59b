package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var volumeReplaced = ofChanges(rules.Rule{
	ID: "volume-replaced", Severity: result.Warning,
	Cause:   "After an upgrade, a workload starts on new, empty volumes, while its data stays in claims that nothing mounts. The chart renamed a StatefulSet, a volumeClaimTemplate or a kept claim.",
	Engines: "All. Kubernetes refuses to rename a volumeClaimTemplate, so that takes effect only when the StatefulSet is deleted and created again.",
	Fix:     "keep the old names for existing releases, or copy the data to the new claims before the workload starts. Do not delete the old claims until then.",
}, findReplacedVolumes)

func findReplacedVolumes(e facts.Step, changes facts.Changes) (found []rules.Finding) {
	for _, r := range changes.Remounts() {
		workload := r.New.Workload
		f := rules.About(append([]timeline.Ref{workload.Ref}, r.Left...)...)
		switch {
		case len(r.Left) == 0:
			continue
		case r.Refused: // deleting the StatefulSet is the usual answer to that
			f = f.At(workload.Ref, "spec.volumeClaimTemplates").Quoting(e.Message)
			f = f.Say("If %s is created again, it starts on new, empty volumes, and its data stays in %s.",
				facts.At(workload), rules.Few(r.Left))
		case r.StartsEmpty:
			f.Objects = append(f.Objects, r.Fresh...)
			f = f.Citing(facts.Having(e.Events.About(r.Fresh...), timeline.Created))
			f = f.Say("%s starts on the new, empty %s. Its data stays in %s, which nothing mounts now.",
				facts.At(workload), rules.Few(r.Fresh), rules.Few(r.Left))
		default:
			continue
		}
		found = append(found, sayingRename(f, r.Old, r.New))
	}
	return found
}

func sayingRename(f rules.Finding, old, next facts.Mount) rules.Finding {
	switch {
	case !old.IsTemplate || !next.IsTemplate:
		return f
	case old.Workload.Ref != next.Workload.Ref:
		return f.At(next.Workload.Ref, "metadata.name").
			Say("It replaces %s, and a StatefulSet's claims are named after it.", old.Workload.Ref)
	}
	return f.Say("Its volumeClaimTemplate was renamed from %s to %s, and the claims are named after that.", old.Name, next.Name)
}
