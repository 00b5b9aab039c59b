package apply

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// An attempt is a write that admission may have refused.
type attempt struct {
	message string
	// owner is the workload or Job whose pod was refused. It is empty for a write of the engine's.
	owner timeline.Ref
}

// attempts lists the engine's failure, and the latest failure of each controller that still cannot create a pod.
func attempts(e facts.Step) []attempt {
	var found []attempt
	if e.Claim == result.Failed {
		found = append(found, attempt{message: e.Message})
	}
	settled := map[timeline.Ref]bool{}
	for _, event := range slices.Backward(e.Events) {
		owner := event.Subject()
		switch {
		case settled[owner]:
		case event.Verb == timeline.Created && event.Object.Kind() == "Pod":
			settled[owner] = true
		case event.Verb == timeline.Warned && event.Reason == "FailedCreate" && lacksPods(e, owner):
			found, settled[owner] = append(found, attempt{message: event.Message, owner: owner}), true
		}
	}
	return found
}

func lacksPods(e facts.Step, owner timeline.Ref) bool {
	live, _ := e.Live.Find(owner)
	return e.Action != result.Uninstall &&
		(live.Workload != nil && (!live.Workload.IsReady() || live.Workload.IsRollingOut()) || live.Job != nil && live.Job.Ending != timeline.Completed)
}

// about starts a finding on what was refused, and gives the words for that. Candidates are the objects that the admitter covers.
func (a attempt) about(e facts.Step, admitter timeline.Ref, candidates manifest.Manifest) (f rules.Finding, what string) {
	if a.owner != "" {
		return rules.About(a.owner, admitter).Quoting(a.message).Blocking(), "the pods of " + e.At(a.owner)
	}
	refused := a.refused(e, candidates)
	f = rules.About(including(including(slices.Clone(refused), admitter), e.NamedIn(a.message)...)...).Quoting(a.message)
	switch len(refused) {
	case 0:
		return f, "an object of this release"
	case 1:
		return f, e.At(refused[0])
	}
	return f, rules.Few(refused)
}

// refused picks the objects that the message names, or else whose template it names. Helm 3 often names neither:
// then they are the candidates that the step should have written, and did not.
func (a attempt) refused(e facts.Step, candidates manifest.Manifest) []timeline.Ref {
	named := e.NamedIn(a.message)
	unwritten := func(o manifest.Object) bool {
		return e.Order.Phase(o, e.Action) != lifecycle.Never && isUnwritten(e, o.Ref)
	}
	for _, matches := range []func(manifest.Object) bool{
		func(o manifest.Object) bool { return slices.Contains(named, o.Ref) },
		func(o manifest.Object) bool {
			return unwritten(o) && o.Template != "" && strings.Contains(a.message, o.Template)
		},
		func(o manifest.Object) bool { return unwritten(o) && e.Order.IsOrdinary(o) },
		unwritten,
	} {
		if found := slices.DeleteFunc(slices.Clone(candidates), func(o manifest.Object) bool { return !matches(o) }); len(found) > 0 {
			return found.Refs()
		}
	}
	return nil
}

// ownWebhook finds a webhook of this chart by name. One of the previous release may still be registered.
func ownWebhook(e facts.Step, name string) (manifest.Object, admissionv1.ValidatingWebhook, bool) {
	for _, configuration := range slices.Concat(e.Manifest, e.Previous) {
		for _, webhook := range configuration.Webhooks() {
			if webhook.Name == name {
				return configuration, webhook, true
			}
		}
	}
	return manifest.Object{}, admissionv1.ValidatingWebhook{}, false
}
