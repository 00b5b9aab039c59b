package live

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// EditedByHand is a warning by itself. The diagnosis makes it an error where it has broken the object.
var EditedByHand = rules.Rule{
	ID: "edited-by-hand", Severity: result.Warning,
	Varies:  "an error if the edited field has another finding, and info if a controller made the change",
	Parent:  "drift-unnoticed",
	Cause:   "A field of a live object is not as the release has it, because somebody or something other than the engine has written it.",
	Engines: "Helm, Flux without drift detection, and Argo CD without self-heal.",
	Fix: "if the change is wanted, put it in the release's values. If not, undo it. The next deployment overwrites a field that the chart sets, " +
		"or under server-side apply may fail on the conflict. A field that was added stays.",
	Find: func(e facts.Step, report rules.Report) {
		for _, edit := range e.EditedObjects() {
			// Zero replicas have a finding of their own, and an autoscaler is meant to set them.
			edit.Changes = lists.Filter(edit.Changes, func(change apiserver.FieldChange) bool {
				return change.Path != facts.Replicas || change.Old != "0" && edit.ByHand
			})
			if len(edit.Changes) > 0 {
				report(explainEdit(e, edit))
			}
		}
	},
}

func explainEdit(e facts.Step, edit facts.Edited) rules.Finding {
	const most = 4
	f := rules.About(edit.Ref).QuotingPaths(edit.Paths())
	switch {
	case edit.Manager == "":
		f = f.Say("%s has lost fields since it was deployed. Kubernetes keeps no record of who removed them.", facts.At(edit.Object))
	case edit.ByHand:
		f = f.Say("%s was edited by hand, with %s.", facts.At(edit.Object), writer(e, edit))
	default:
		f = f.As(result.Info).Say("%s was changed by %s.", facts.At(edit.Object), writer(e, edit))
	}
	for _, change := range edit.Changes[:min(most, len(edit.Changes))] {
		f = f.At(edit.Ref, change.Path).Say("%s", describeChange(edit, change))
	}
	if more := len(edit.Changes) - most; more > 0 {
		f = f.Say("It differs in %s too.", words.Plural(more, "other field"))
	}
	return f
}

// writer names the tool, since Kubernetes keeps the user only in its audit log.
func writer(e facts.Step, edit facts.Edited) string {
	if !edit.IsDated {
		return edit.Manager
	}
	return fmt.Sprintf("%s, %s ago", edit.Manager, words.Duration(e.Now-edit.Seconds))
}

func describeChange(edit facts.Edited, change apiserver.FieldChange) string {
	isShown := edit.MayShow(change.Path)
	switch {
	case edit.Manager == "":
		return change.Path + " is gone."
	case !edit.IsWantedKnown && isShown:
		return fmt.Sprintf("%s was set to %s.", change.Path, change.Old)
	case !edit.IsWantedKnown:
		return change.Path + " was set."
	case isShown:
		return fmt.Sprintf("%s is %s, and the release has %s.", change.Path, cmp.Or(change.Old, "empty"), cmp.Or(change.New, "none"))
	case change.New == "":
		return change.Path + " was added."
	}
	return change.Path + " is not as the release has it."
}

var scaledToZero = rules.Rule{
	ID: "scaled-to-zero", Severity: result.Error, Varies: "a warning if a controller did it",
	Parent:  "drift-unnoticed",
	Cause:   "A workload has no replicas, though the release asks for some. Every engine takes a workload with no pods for ready.",
	Engines: "Helm, Flux without drift detection, and Argo CD without self-heal.",
	Fix:     "scale it up again. If it is meant to be off, say so in the release's values.",
	Find: func(e facts.Step, report rules.Report) {
		for _, stopped := range e.ScaledToZero() {
			f := rules.About(stopped.Ref).At(stopped.Ref, facts.Replicas)
			f = f.Say("%s is scaled to zero, so it runs no pod.", facts.At(stopped.Object))
			if stopped.Wanted > 0 {
				f = f.Say("The release asks for %s.", words.Plural(int(stopped.Wanted), "replica"))
			}
			if stopped.By.Manager != "" {
				f = f.Say("It was scaled by %s.", writer(e, stopped.By))
				if !stopped.By.ByHand {
					f = f.As(result.Warning)
				}
			}
			if stopped.Scaler != "" {
				f = f.And(stopped.Scaler).Say("%s does not scale up from zero.", stopped.Scaler)
			}
			report(f.WithFix("run `kubectl scale %s --replicas %d`. If it is meant to be off, say so in the release's values.",
				forKubectl(e, stopped.Ref), max(stopped.Wanted, 1)))
		}
	},
}

// Repaired takes the place of the findings that say a release is stuck.
var Repaired = rules.Rule{
	ID: "repaired-by-hand", Severity: result.Warning,
	Cause:   "The engine's wait ran out, and somebody has put the release right since. It is healthy, and its record still says that it failed.",
	Engines: "Helm and Flux. Neither looks again once its wait has ended, and the hooks that were still to come never run.",
	Fix:     "put any edit in the release's values, and deploy again, so that the record and the cluster agree.",
	Find: func(e facts.Step, report rules.Report) {
		if written := e.Repairs(); len(written) > 0 {
			f := rules.About(written...).Quoting(e.Message)
			f = f.Say("The %s timed out, and the release has been healthy since somebody wrote %s.", e.Action, rules.Few(written))
			report(f.Say("Revision %d is still recorded as failed, and any hook that was still to come has not run.", e.Record.Revision))
		}
	},
}
