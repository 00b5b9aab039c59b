package waits

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const grantFix = "add a ServiceAccount, a Role with that verb and resource, and a RoleBinding, and set serviceAccountName on the pod."

func initForbidden() rules.Rule {
	return rules.Rule{
		ID: "init-forbidden", Severity: result.Error, Formerly: "init-blocked",
		Cause:   "An init container sends the API server a request that its pod's ServiceAccount is not allowed to make.",
		Engines: waitingEngines,
		Fix:     grantFix,
		Find:    each(blockedInits, explainForbidden),
	}
}

func containerForbidden() rules.Rule {
	return rules.Rule{
		ID: "container-forbidden", Severity: result.Error,
		Cause:   "A container fails or stays unready, and the API server refuses a request of its pod's ServiceAccount.",
		Engines: waitingEngines,
		Fix:     grantFix,
		Refines: symptomsOfMain(),
		Find:    each(otherWaits, explainForbidden),
	}
}

func explainForbidden(e evidence.Evidence, w wait, f rules.Finding) (rules.Finding, bool) {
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

// grant words the fix. It never widens the default account, which every other pod of the namespace shares.
func grant(e evidence.Evidence, f rules.Finding, account, role, access string) rules.Finding {
	if account != "default" {
		return f.WithFix("give ServiceAccount/%s a %s that allows %s, and a %[2]sBinding to it.", account, role, access)
	}
	for _, object := range e.Ordinary() {
		name := object.Ref.Name()
		if object.Ref.Kind() == "ServiceAccount" && !slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool { return o.Account == name }) {
			f.Objects = append(f.Objects, object.Ref)
			return f.Say("The chart has %s, and no pod runs as it.", evidence.At(object)).
				WithFix("set serviceAccountName: %s on the pod, and check that its %s allows %s.", name, role, access)
		}
	}
	return f.WithFix("add a ServiceAccount, a %s that allows %s, and a %[1]sBinding, and set serviceAccountName on the pod.", role, access)
}

// mayBeBound is false only if every binding is known, and none names the account or a group.
func mayBeBound(e evidence.Evidence, account string) bool {
	unknown := func(o state.Object) bool {
		_, inChart := e.Manifest.Find(o.Ref)
		return strings.HasSuffix(o.Ref.Kind(), "RoleBinding") && !inChart
	}
	return e.ExternalWriters || slices.ContainsFunc(e.Live, unknown) || slices.ContainsFunc(e.Manifest, func(object manifest.Object) bool {
		binding, _ := manifest.As[rbacv1.RoleBinding](object, "RoleBinding", "ClusterRoleBinding")
		return slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind != rbacv1.ServiceAccountKind || s.Name == account })
	})
}
