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
	"github.com/seatrial/seatrial/harness/timeline"
)

// awaiting builds a rule's Find, for objects whose status is still waiting for something.
// Such an object explains a hang only if a pod needs it, or if the engine is still waiting though every pod is ready.
func awaiting(what state.Awaited, explain func(facts.Step, state.Object, rules.Finding) rules.Finding) func(facts.Step, rules.Report) {
	return func(e facts.Step, report rules.Report) {
		if e.Action == result.Uninstall {
			return
		}
		for _, object := range e.Live {
			if object.Awaits != what || object.Terminating || e.StandIn && object.Custom {
				continue
			}
			f := explain(e, object, rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Created, timeline.Warned)))
			waitedFor := e.Action.ByEngine() && e.Claim != result.Succeeded && e.Claim != result.Failed && len(e.UnreadyPods()) == 0
			if waitedFor || e.IsNeeded(object.Ref) {
				report(f.Blocking())
			} else if what != state.Volume || !e.FailedFor(facts.RefusedInvalid) { // its pod may be what was refused
				report(f.As(result.Warning))
			}
		}
	}
}

const unlessAwaited = "a warning if the step was not waiting for the object"

var noAddress = rules.Rule{
	ID: "no-address", Severity: result.Error, Varies: unlessAwaited,
	Cause:   "A LoadBalancer Service or an Ingress has no address, because no controller has assigned one.",
	Engines: "Helm 3 and Argo CD wait for the address of a LoadBalancer. Only Argo CD waits for that of an Ingress. Helm 4 and Flux wait for neither.",
	Fix:     "run a controller that assigns addresses, or add a value that turns the object off or changes its type.",
	Find: awaiting(state.Address, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		if object.Ref.Kind() == "Service" {
			return f.At(object.Ref, "spec.type").Say("%s is a LoadBalancer, and has no address.", e.At(object.Ref)).
				WithFix("make the Service's type a value, and use ClusterIP or NodePort where the cluster has no load balancer.")
		}
		return f.Say("%s has no address.", e.At(object.Ref)).
			WithFix("have the ingress controller publish an address, or add a value that turns the Ingress off.")
	}),
}

var resourceNotReady = rules.Rule{
	ID: "resource-not-ready", Severity: result.Error, Varies: unlessAwaited,
	Cause:   "A custom resource's conditions say that it is not ready.",
	Engines: "Helm 4 and Flux wait for it. Helm 3 does not. Argo CD waits only if it has a health check for that kind.",
	Fix:     "install the resource's controller before this chart. If it is running already, read its log.",
	Find: awaiting(state.Readiness, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		return f.Say("%s is not ready: it has the condition %s.", e.At(object.Ref), object.Reason)
	}),
}

var volumeUnbound = rules.Rule{
	ID: "volume-unbound", Severity: result.Error, Lacks: rules.LacksObject, Varies: unlessAwaited + ", or where it is only predicted",
	Cause:   "A PersistentVolumeClaim is not bound. Either its storage class does not exist, or the class waits for a pod that has not been created.",
	Engines: "Every engine waits for an ordinary claim. Only Argo CD also waits for a claim that is a hook.",
	Fix:     "check the claim's storage class, and create the claim together with a pod that uses it.",
	Find: awaiting(state.Volume, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
		f = f.Say("%s is not bound.", e.At(object.Ref))
		if object.Hook != "" && !e.IsNeeded(object.Ref) {
			return sayingUnusedHook(f, object.Hook)
		}
		if _, isOwn := e.Rendered(object.Ref); isOwn && !e.IsNeeded(object.Ref) && len(facts.ClaimUsers(e.Manifest)[object.Ref.Name()]) == 0 {
			return f.Say("No pod of the chart mounts it. %s", bindsLate).
				WithFix("mount it under the same condition as the one that renders it. If it is for others to use, check its storage class.")
		}
		return f
	}),
	// It looks for new claims that the engine waits for before it starts any pod that mounts them.
	Predict: func(p facts.Prediction, report rules.Report) {
		applied := p.Applied()
		claims := slices.DeleteFunc(slices.Clone(applied), func(o manifest.Object) bool {
			claim, isClaim := manifest.As[corev1.PersistentVolumeClaim](o, facts.ClaimKind)
			isStatic := ptr.Equal(claim.Spec.StorageClassName, new("")) || claim.Spec.VolumeName != ""
			awaited := p.Semantics.Wait == lifecycle.HealthWait || p.Semantics.Wait != lifecycle.NoWait && !p.Order.IsHook(o)
			return !isClaim || isStatic || !awaited
		})
		if len(claims) == 0 || slices.ContainsFunc(applied, func(o manifest.Object) bool { return o.Ref.Kind() == "PersistentVolume" }) {
			return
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
			report(f.Unsettled())
		}
	},
}

const bindsLate = "A WaitForFirstConsumer storage class binds a claim only when a pod uses it."

func sayingUnusedHook(f rules.Finding, hook string) rules.Finding {
	return f.Say("It is a %s hook, and no pod uses it yet. %s", hook, bindsLate).WithFix("make it an ordinary resource, so that it is created together with its pod. Helm adopts the one in an existing release only with --take-ownership.")
}
