package waits

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const grantFix = "add a ServiceAccount, a Role with that verb and resource, and a RoleBinding, and set serviceAccountName on the pod."

var initForbidden = rules.Rule{
	ID: "init-forbidden", Severity: result.Error, OfPrograms: true,
	Varies:  predictedWarning,
	Cause:   "An init container sends the API server a request that its pod's ServiceAccount is not allowed to make.",
	Engines: waitingEngines,
	Fix:     grantFix,
	Find:    each(blockedInits, explainForbidden),
	Predict: eachClient(isInit, foreseeForbidden),
}

var containerForbidden = rules.Rule{
	ID: "container-forbidden", Severity: result.Error, OfPrograms: true,
	Symptoms: rules.UnreadyContainer,
	Varies:   predictedWarning,
	Cause:    "A container fails or stays unready, and the API server refuses a request of its pod's ServiceAccount.",
	Engines:  waitingEngines,
	Fix:      grantFix,
	Find:     each(otherWaits, explainForbidden),
	Predict:  eachClient(isMain, foreseeForbidden),
}

// toRead is the access that a script needs to wait for an object.
const toRead = "get, list and watch on that resource"

func explainForbidden(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	if denial, denied := w.Complaint.Denial(); denied {
		role := "Role"
		if denial.ClusterWide {
			role = "ClusterRole"
		}
		f = f.Say("Its ServiceAccount, %s, may not %s %s in API group %q.", denial.Account, denial.Verb, denial.Resource, denial.Group)
		return grant(e, f, denial.Account, role, denial.Verb+" on "+denial.Resource), true
	}
	// A script may throw the refusal away.
	if queries := w.Program.Queries; len(queries) > 0 && w.FollowsScript() && !e.MayBeBound(w.Program.Owner) {
		account := facts.AccountOf(w.Program.Owner)
		return grant(e, f.Say(unbound, "It", queries[0], account), account, "Role", toRead), true
	}
	return f, false
}

const unbound = "%s asks the API server about %s, and no RoleBinding gives its ServiceAccount, %s, any permission."

func foreseeForbidden(s *facts.Schedule, c client) (rules.Finding, bool) {
	if bindings := s.Grants().Of(c.Owner); len(bindings) > 0 {
		return foreseeLateGrants(s, c, bindings)
	}
	jobs := c.AwaitedJobs()
	asked := slices.Clone(c.Queries)
	for _, job := range jobs {
		asked = append(asked, facts.Query{Resource: "job", Name: job})
	}
	// An account that the chart does not create is the user's, and so are its permissions.
	account := facts.AccountOf(c.Owner)
	_, inChart := s.Find("ServiceAccount", c.Namespace, account)
	mustAsk := c.RunsFirst() || manifest.RunsToEnd(c.Owner.Ref) || len(jobs) > 0
	if len(asked) == 0 || !mustAsk || account != "default" && !inChart || c.Sets("KUBECONFIG") {
		return rules.Finding{}, false
	}
	f := c.finding(c.CommandField()).Say(unbound, c.title(), asked[0], account)
	return grant(s.Step, f, account, "Role", toRead), true
}

// foreseeLateGrants is for a pod that holds the engine up while its permissions are yet to come, or gone.
func foreseeLateGrants(s *facts.Schedule, c client, bindings []facts.Binding) (rules.Finding, bool) {
	pod := c.Owner.PodSpec()
	isFirst := len(pod.Containers) > 0 && c.Name == pod.Containers[0].Name
	hasToken := ptr.Deref(pod.AutomountServiceAccountToken, true)
	if !isFirst || !hasToken || !s.Holds(c.turn) || s.Supply(c.turn, "ServiceAccount", facts.AccountOf(c.Owner)).Presence > facts.Present {
		return rules.Finding{}, false
	}
	var lacking []facts.Supply
	hasSome := false
	for _, binding := range bindings {
		before := len(lacking)
		for _, part := range []manifest.Object{binding.Object, binding.Role} {
			if supply := s.SupplyOf(c.turn, part); part.Ref != "" && supply.Presence != facts.Present {
				lacking = append(lacking, supply)
			}
		}
		hasSome = hasSome || len(lacking) == before
	}
	// An account may be shared, so that the pod needs only a part of its permissions: those that are hooks of its own event.
	if hasSome || c.Owner.Account == "" && len(c.Queries) == 0 {
		lacking = slices.DeleteFunc(lacking, func(l facts.Supply) bool {
			return !s.Order.IsHook(l.Object) || l.Presence != facts.Later || l.Phase != c.turn.Phase
		})
	}
	if len(lacking) == 0 {
		return rules.Finding{}, false
	}
	return sayLateGrant(s, c.Owner, lacking[0]), true
}

func sayLateGrant(s *facts.Schedule, user manifest.Object, first facts.Supply) rules.Finding {
	f := rules.About(user.Ref, first.Ref).At(first.Ref, "").At(user.Ref, user.PodField("serviceAccountName"))
	f = f.Say("%s runs as the ServiceAccount %s, which gets permissions from %s.",
		facts.At(user), facts.AccountOf(user), facts.At(first.Object))
	switch first.Presence {
	case facts.Later:
		f = f.Say("The engine creates that only after it has waited for %s.", user.Ref)
	case facts.Unmade:
		f = f.Say("That is a %s hook, which this %s does not create.", rules.HookOf(first.Object), s.Action)
	default:
		f = f.Say("That has been deleted by the time %s runs.", user.Ref)
	}
	switch {
	case s.Order.IsHook(user):
		return f.WithFix("give the hook a ServiceAccount, a role and a binding of its own, all as %s hooks of lower weight.", rules.HookOf(user))
	case s.Order.IsHook(first.Object):
		return f.WithFix("make %s an ordinary resource.", first.Ref)
	}
	return f.WithFix("set %s: \"%d\" on %s.", manifest.SyncWave, user.Wave, first.Ref)
}

// grant words the fix. It never widens the default account, which every other pod of the namespace shares.
func grant(e facts.Step, f rules.Finding, account, role, access string) rules.Finding {
	if account != "default" {
		return f.WithFix("give ServiceAccount/%s a %s that allows %s, and a %[2]sBinding to it.", account, role, access)
	}
	if idle, found := e.IdleAccount(); found {
		return f.And(idle.Ref).Say("The chart has %s, and no pod runs as it.", facts.At(idle)).
			WithFix("set serviceAccountName: %s on the pod, and check that its %s allows %s.", idle.Ref.Name(), role, access)
	}
	return f.WithFix("add a ServiceAccount, a %s that allows %s, and a %[1]sBinding, and set serviceAccountName on the pod.", role, access)
}
