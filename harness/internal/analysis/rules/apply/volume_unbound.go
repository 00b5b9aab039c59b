package apply

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var volumeUnbound = rules.Rule{
	ID: "volume-unbound", Severity: result.Error, Varies: unlessAwaited + ", or where it is only predicted",
	Cause:   "A PersistentVolumeClaim is not bound. Either its storage class does not exist, or the class waits for a pod that has not been created.",
	Engines: "Every engine waits for an ordinary claim. Only Argo CD also waits for a claim that is a hook.",
	Fix:     "check the claim's storage class, and create the claim together with a pod that uses it.",
	Find: awaiting(state.Volume, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		f = f.Say("%s is not bound.", e.At(object.Ref))
		if object.Hook != "" && !e.IsNeeded(object.Ref) {
			return sayingUnusedHook(f, object.Hook)
		}
		return f
	}),
	Predict: foreseeUnboundClaims,
}

const bindsLate = "A WaitForFirstConsumer storage class binds a claim only when a pod uses it."

func sayingUnusedHook(f rules.Finding, hook string) rules.Finding {
	return f.Say("It is a %s hook, and no pod uses it yet. %s", hook, bindsLate).WithFix("make it an ordinary resource, so that it is created together with its pod.")
}

// foreseeUnboundClaims finds new claims that the engine waits for before it starts any pod that mounts them.
func foreseeUnboundClaims(p facts.Prediction) (found []rules.Finding) {
	applied := p.Applied()
	claims := slices.DeleteFunc(slices.Clone(applied), func(o manifest.Object) bool {
		claim, isClaim := manifest.As[corev1.PersistentVolumeClaim](o, facts.ClaimKind)
		isStatic := ptr.Equal(claim.Spec.StorageClassName, new("")) || claim.Spec.VolumeName != ""
		awaited := p.Semantics.Wait == lifecycle.HealthWait || p.Semantics.Wait != lifecycle.NoWait && !p.Order.IsHook(o)
		return !isClaim || isStatic || !awaited
	})
	if len(claims) == 0 || slices.ContainsFunc(applied, func(o manifest.Object) bool { return o.Ref.Kind() == "PersistentVolume" }) {
		return nil
	}
	users, standing := facts.ClaimUsers(applied), p.Standing()
	for _, claim := range claims {
		inTime := func(user manifest.Object) bool { return !p.Order.Awaits(claim, user, p.Action) }
		if _, stands := standing[claim.Ref]; stands || slices.ContainsFunc(users[claim.Ref.Name()], inTime) {
			continue
		}
		f := rules.About(claim.Ref).Say("This engine waits until %s is bound.", facts.At(claim))
		if p.Order.IsHook(claim) {
			f = sayingUnusedHook(f, rules.HookOf(claim))
		} else {
			f = f.Say("No pod of the chart uses it by then. %s", bindsLate)
		}
		found = append(found, f.Unsettled())
	}
	return found
}
