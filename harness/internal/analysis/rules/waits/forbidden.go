package waits

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const grantFix = "add a ServiceAccount, a Role with that verb and resource, and a RoleBinding, and set serviceAccountName on the pod."

func initForbidden() rules.Rule {
	return rules.Rule{
		ID: "init-forbidden", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "An init container sends the API server a request that its pod's ServiceAccount is not allowed to make.",
		Engines: waitingEngines,
		Fix:     grantFix,
		Find:    each(blockedInits, explainForbidden),
		Predict: eachClient(isInit, foreseeForbidden),
	}
}

func containerForbidden() rules.Rule {
	return rules.Rule{
		ID: "container-forbidden", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "A container fails or stays unready, and the API server refuses a request of its pod's ServiceAccount.",
		Engines: waitingEngines,
		Fix:     grantFix,
		Find:    each(otherWaits, explainForbidden),
		Predict: eachClient(isMain, foreseeForbidden),
	}
}

func explainForbidden(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	if match := forbiddenWords.FindStringSubmatch(w.symptom.line); match != nil {
		account, verb, resource, group := match[1], match[2], match[3], match[4]
		role := "Role"
		if strings.Contains(w.symptom.line, "at the cluster scope") {
			role = "ClusterRole"
		}
		return grant(e, f.Say("Its ServiceAccount, %s, may not %s %s in API group %q.", account, verb, resource, group), account, role, verb+" on "+resource), true
	}
	// A script may throw the refusal away.
	if queries := w.spec.queries(w.pod.Pod.Namespace); len(queries) > 0 && w.followsScript() {
		if account := cmp.Or(w.podSpec.ServiceAccountName, "default"); !mayBeBound(e, account) {
			f = f.Say("It asks the API server about %s, and no RoleBinding gives its ServiceAccount, %s, any permission.", queries[0], account)
			return grant(e, f, account, "Role", "get, list and watch on that resource"), true
		}
	}
	return f, false
}

func foreseeForbidden(s *facts.Schedule, c client) (rules.Finding, bool) {
	account, grants := cmp.Or(c.Account, "default"), s.Grants(c.Object)
	if len(grants) > 0 {
		return foreseeLateGrants(s, c, grants)
	}
	asked := c.queries
	for _, job := range c.awaitedJobs() {
		asked = append(asked, query{"job", job})
	}
	// An account that the chart does not create is the user's, and so are its permissions.
	_, ownAccount := s.Find("ServiceAccount", c.namespace, account)
	if len(asked) == 0 || account != "default" && !ownAccount || c.spec.env["KUBECONFIG"] != "" || !c.init && !manifest.RunsToEnd(c.Ref) && len(c.awaitedJobs()) == 0 {
		return rules.Finding{}, false
	}
	f := c.finding(c.commandField()).Say("%s asks the API server about %s, and no RoleBinding gives its ServiceAccount, %s, any permission.", c.name(), asked[0], account)
	return grant(s.Around(facts.Derive(s, findIdleAccount).Object), f, account, "Role", "get, list and watch on that resource"), true
}

// idleAccount is a ServiceAccount of the chart that no pod runs as.
type idleAccount struct{ manifest.Object }

func findIdleAccount(s *facts.Schedule) idleAccount {
	used := map[string]bool{}
	for _, object := range s.Manifest {
		used[object.Account] = true
	}
	for _, object := range s.Manifest {
		if object.Ref.Kind() == "ServiceAccount" && s.Order.IsOrdinary(object) && !used[object.Ref.Name()] {
			return idleAccount{object}
		}
	}
	return idleAccount{}
}

// foreseeLateGrants is for a pod that holds the engine up while its permissions are yet to come, or gone.
func foreseeLateGrants(s *facts.Schedule, c client, grants []facts.Grant) (rules.Finding, bool) {
	isFirst := len(c.pod.Containers) > 0 && c.container.Name == c.pod.Containers[0].Name
	if !isFirst || !s.Holds(c.Turn) || !ptr.Deref(c.pod.AutomountServiceAccountToken, true) || s.Supply(c.Turn, "ServiceAccount", cmp.Or(c.Account, "default")).Presence > facts.Present {
		return rules.Finding{}, false
	}
	var lacking []facts.Supply
	hasSome := false
	for _, g := range grants {
		before := len(lacking)
		for _, part := range []manifest.Object{g.Binding, g.Role} {
			if supply := s.SupplyOf(c.Turn, part); part.Ref != "" && supply.Presence != facts.Present {
				lacking = append(lacking, supply)
			}
		}
		hasSome = hasSome || len(lacking) == before
	}
	// An account may be shared, so that the pod needs only a part of its permissions: those that are hooks of its own event.
	if hasSome || c.Account == "" && len(c.queries) == 0 {
		lacking = slices.DeleteFunc(lacking, func(l facts.Supply) bool {
			return !s.Order.IsHook(l.Object) || l.Presence != facts.Later || l.Phase != c.Phase
		})
	}
	if len(lacking) == 0 {
		return rules.Finding{}, false
	}
	first, account := lacking[0], cmp.Or(c.Account, "default")
	f := rules.About(c.Ref, first.Ref).At(first.Ref, "").At(c.Ref, c.PodPath()+"spec.serviceAccountName").
		Say("%s runs as the ServiceAccount %s, which gets permissions from %s.", facts.At(c.Object), account, facts.At(first.Object))
	switch first.Presence {
	case facts.Later:
		f = f.Say("The engine creates that only after it has waited for %s.", c.Ref)
	case facts.Unmade:
		f = f.Say("That is a %s hook, which this %s does not create.", rules.HookOf(first.Object), s.Action)
	default:
		f = f.Say("That has been deleted by the time %s runs.", c.Ref)
	}
	switch {
	case s.Order.IsHook(c.Object):
		return f.WithFix("give the hook a ServiceAccount, a role and a binding of its own, all as %s hooks of lower weight.", rules.HookOf(c.Object)), true
	case s.Order.IsHook(first.Object):
		return f.WithFix("make %s an ordinary resource.", first.Ref), true
	}
	return f.WithFix("set %s: \"%d\" on %s.", manifest.SyncWave, c.Wave, first.Ref), true
}

// grant words the fix. It never widens the default account, which every other pod of the namespace shares.
func grant(e facts.Step, f rules.Finding, account, role, access string) rules.Finding {
	if account != "default" {
		return f.WithFix("give ServiceAccount/%s a %s that allows %s, and a %[2]sBinding to it.", account, role, access)
	}
	for _, object := range e.Ordinary() {
		name := object.Ref.Name()
		if object.Ref.Kind() == "ServiceAccount" && !slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool { return o.Account == name }) {
			f.Objects = append(f.Objects, object.Ref)
			return f.Say("The chart has %s, and no pod runs as it.", facts.At(object)).
				WithFix("set serviceAccountName: %s on the pod, and check that its %s allows %s.", name, role, access)
		}
	}
	return f.WithFix("add a ServiceAccount, a %s that allows %s, and a %[1]sBinding, and set serviceAccountName on the pod.", role, access)
}

// mayBeBound is false only if every binding is known, and none names the account or a group.
func mayBeBound(e facts.Step, account string) bool {
	unknown := func(o state.Object) bool {
		_, inChart := e.Manifest.Find(o.Ref)
		return strings.HasSuffix(o.Ref.Kind(), "RoleBinding") && !inChart
	}
	return e.ExternalWriters || e.Record != nil || slices.ContainsFunc(e.Live, unknown) || slices.ContainsFunc(e.Manifest, func(object manifest.Object) bool {
		binding, _ := manifest.As[rbacv1.RoleBinding](object, "RoleBinding", "ClusterRoleBinding")
		return slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind != rbacv1.ServiceAccountKind || s.Name == account })
	})
}
