package analysis

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func hookNeedsLaterResource() Rule {
	return Rule{
		ID: "hook-needs-later-resource", Severity: result.Error,
		Cause:   "A hook cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that the engine creates only after that hook has ended.",
		Engines: "All. Helm and Flux order hooks of equal weight by name, Argo CD by kind; Argo CD also runs upgrade hooks on a first install.",
		Fix:     "give the hook its own copy, under another name, as a hook of lower weight.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, need := range e.unmetNeeds() {
				if need.comesLater {
					found = append(found, e.explainLaterResource(need))
				}
			}
			return found
		},
	}
}

// unmetNeed is an object that the cluster has reported missing for a hook, and that still is.
type unmetNeed struct {
	hook    manifest.Object
	needed  timeline.Ref
	reports timeline.Timeline
	// comesLater marks an object of the chart that the engine makes only after the hook.
	comesLater bool
}

func (e Evidence) unmetNeeds() []unmetNeed {
	var unmet []unmetNeed
	for _, hook := range e.pendingHooks() {
		for _, needed := range hook.Needs {
			if reports := e.reportedMissing(hook.Ref, needed); len(reports) > 0 {
				object, inChart := e.Manifest.Find(needed)
				unmet = append(unmet, unmetNeed{hook, needed, reports, inChart && e.Order.Awaits(hook, object, e.Action)})
			}
		}
	}
	return unmet
}

// reportedMissing is the cluster's complaints that the pods of an object lack another, if they still do.
func (e Evidence) reportedMissing(object, needed timeline.Ref) timeline.Timeline {
	if e.Live.Has(needed) {
		return nil
	}
	complaint := fmt.Sprintf("%s %q not found", strings.ToLower(needed.Kind()), needed.Name())
	return having(e.Events.About(object), timeline.Waiting, timeline.Warned).Where(func(event timeline.Event) bool {
		return strings.Contains(event.Message, complaint)
	})
}

func (e Evidence) explainLaterResource(need unmetNeed) finding {
	hook := need.hook
	needed, _ := e.Manifest.Find(need.needed)
	f := about(hook.Ref, needed.Ref).blocking().citing(need.reports[:1]).
		say("%s is a %s hook and needs %s.", at(hook), hookOf(hook), needed.Ref)
	if e.Action == result.Install && !manifest.HelmOrder().Runs(hook, result.Install, manifest.Pre) && len(hook.ArgoHooks) == 0 {
		f = f.say("Argo CD runs upgrade hooks on every sync, the first one too.")
	}
	switch {
	case !e.Order.IsHook(needed):
		return f.say("%s is an ordinary resource: it is created only after the hook ends.", at(needed)).
			fix("give the hook its own copy, under another name, as a %s hook of lower weight.", hookOf(hook))
	case e.Order.Phase(needed, e.Action) != e.Order.Phase(hook, e.Action):
		return f.say("%s is a %s hook: it is created only after this one ends.", at(needed), hookOf(needed)).
			fix("make %s a %s hook of lower weight.", needed.Ref, hookOf(hook))
	case hook.PodWeight != "":
		return f.say("%s is a hook of weight %d, and %s has weight %d: its %q stands on the pod template, where no engine reads it.",
			at(needed), needed.Weight, hook.Ref, hook.Weight, hook.PodWeight).
			fix("move helm.sh/hook-weight to the metadata of %s itself.", hook.Ref)
	case !e.Order.ByWave && hook.Weight == needed.Weight:
		return f.say("%s is a hook of the same weight, and Helm breaks the tie by name, whatever the kind.", at(needed)).
			fix("give %s a lower helm.sh/hook-weight.", needed.Ref)
	default:
		return f.say("%s is a hook of higher weight: it is created only after this one ends.", at(needed)).
			fix("give %s a lower helm.sh/hook-weight than %s.", needed.Ref, hook.Ref)
	}
}
