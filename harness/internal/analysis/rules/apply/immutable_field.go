package apply

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	immutable = regexp.MustCompile(`field is immutable|is immutable after creation|Forbidden: updates to statefulset spec|may not change once set`)
	// The API server's refusal starts: Job.batch "seed" is invalid: [spec.template: Invalid value
	refusal = regexp.MustCompile(`(\w+)(?:\.[\w.]+)? \\?"([^"\\]+)\\?" is invalid: \[?([\w.\[\]]+):`)
)

func immutableField() rules.Rule {
	return rules.Rule{
		ID: "immutable-field", Severity: result.Error,
		Cause:   "An upgrade changes a field that Kubernetes does not let change, such as a Job's pod template or a workload's selector.",
		Engines: "All. For a Job named after .Release.Revision only Argo CD, where that name never changes.",
		Fix:     "keep that field the same between releases, or give the object a new name when it changes.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if e.Claim != result.Failed || !immutable.MatchString(e.Message) {
				return nil
			}
			var found []rules.Finding
			told := map[timeline.Ref]bool{}
			for _, match := range refusal.FindAllStringSubmatch(e.Message, -1) {
				ref, field := timeline.NewRef(match[1], match[2]), match[3]
				for _, named := range e.NamedIn(e.Message) {
					if manifest.Short(named) == ref && len(e.Drifted[named]) > 0 {
						ref = named
					}
				}
				if !told[ref] {
					found = append(found, explainImmutable(e, ref, field).Quoting(match[0]+" … "+immutable.FindString(e.Message)))
				}
				told[ref] = true
			}
			return found
		},
	}
}

func explainImmutable(e evidence.Evidence, ref timeline.Ref, field string) rules.Finding {
	f := rules.About(ref).Say("This %s changes %s of %s, which Kubernetes does not let change.", e.Action, field, e.At(ref))
	object, _ := e.Manifest.Find(ref)
	switch {
	case ref.Kind() == "Job" && object.NamedByRevision:
		return f.Say("Its name comes from .Release.Revision, which under Argo CD is always 1.").WithFix("%s", rules.NameByHash)
	case ref.Kind() == "Job":
		return f.WithFix("name the Job after a hash of its inputs, or make it a hook.")
	case field == "spec.selector":
		return f.WithFix("keep versions, and all else that changes, out of the selector's labels.")
	}
	return f
}
