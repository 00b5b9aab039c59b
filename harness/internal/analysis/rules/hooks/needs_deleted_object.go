package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsDeletedObject() rules.Rule {
	return rules.Rule{
		ID: "needs-deleted-object", Severity: result.Error,
		Cause:   "A pod cannot start without an object that has been deleted. Ordinary resources are deleted before post-delete hooks run, and a delete policy removes a hook.",
		Engines: "All.",
		Fix:     "keep the object for as long as it is needed. A workload needs an ordinary resource, and a hook needs a hook of the same event.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, lack := range lacks(e) {
				deletions := evidence.Having(e.History(), timeline.Deleted).Where(func(event timeline.Event) bool { return event.Object == lack.needed })
				if len(deletions) == 0 {
					continue
				}
				f := lack.finding().Citing(deletions).Say("%s needs %s, which has been deleted.", evidence.At(lack.by), e.At(lack.needed))
				switch needed, inChart := e.Manifest.Find(lack.needed); {
				case inChart && e.Order.IsHook(needed) && deletedWhenDone(needed):
					f = f.Say("It is a %s hook, and its delete policy removed it.", rules.HookOf(needed)).WithFix("%s", deletedHookFix(e, lack.by, needed))
				case inChart && e.Action == result.Uninstall && e.Order.IsOrdinary(needed):
					f = f.Say("Ordinary resources are deleted before post-delete hooks run.").WithFix("%s", ownCopyFix(e, lack.by, needed))
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// deletedWhenDone reports whether a hook's delete policy removes it without creating it again.
func deletedWhenDone(hook manifest.Object) bool {
	return slices.ContainsFunc(hook.DeletePolicies, func(policy string) bool {
		return slices.Contains([]string{"hook-succeeded", "hook-failed", "HookSucceeded", "HookFailed"}, policy)
	})
}

func deletedHookFix(e evidence.Evidence, user, needed manifest.Object) string {
	if e.Order.IsHook(user) {
		return fmt.Sprintf("make %s a %s hook as well, with a lower weight than %s.", needed.Ref, rules.HookOf(user), user.Ref)
	}
	if slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool { return e.Order.IsHook(o) && slices.Contains(o.Needs, needed.Ref) }) {
		return fmt.Sprintf("make %s an ordinary resource, and give the hooks that need it a copy under another name.", needed.Ref)
	}
	return fmt.Sprintf("make %s an ordinary resource.", needed.Ref)
}

// lack is an object that the cluster has reported missing for another's pods, and that the engine will not make in this step.
type lack struct {
	by      manifest.Object
	needed  timeline.Ref
	reports timeline.Timeline
}

func (l lack) finding() rules.Finding {
	return rules.About(l.by.Ref, l.needed).Blocking().Citing(l.reports[:1])
}

func lacks(e evidence.Evidence) []lack {
	var lacks []lack
	for _, object := range e.Manifest {
		if !e.Live.Has(object.Ref) || evidence.Ending(e.History(), object.Ref) != "" {
			continue
		}
		for _, ref := range object.Needs {
			needed, inChart := e.Manifest.Find(ref)
			stillToCome := inChart && e.Order.Phase(needed, e.Action) != manifest.Never && !e.Events.Has(ref, timeline.Created)
			if reports := e.ReportedMissing(object.Ref, ref); len(reports) > 0 && !stillToCome {
				lacks = append(lacks, lack{object, ref, reports})
			}
		}
	}
	return lacks
}
