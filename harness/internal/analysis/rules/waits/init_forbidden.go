package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

func initForbidden() rules.Rule {
	return rules.Rule{
		ID: "init-forbidden", Severity: result.Error,
		Cause:   "An init container asks the API server something that its pod's ServiceAccount may not.",
		Engines: gateEngines,
		Fix:     "add a ServiceAccount, a Role with that verb and resource, and a RoleBinding, and set serviceAccountName on the pod.",
		Find:    gatesWith(forbidden, explainForbidden),
	}
}

func explainForbidden(e evidence.Evidence, g gate, f rules.Finding) rules.Finding {
	account, verb, resource, group := g.match[0], g.match[1], g.match[2], g.match[3]
	f = f.Say("Its ServiceAccount, %s, may not %s %s in API group %q.", account, verb, resource, group)
	if account != "default" {
		return f.WithFix("give ServiceAccount/%s a Role that allows %s on %s, and a RoleBinding to it.", account, verb, resource)
	}
	for _, object := range e.Ordinary() {
		name := object.Ref.Name()
		if object.Ref.Kind() == "ServiceAccount" && !slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool { return o.Account == name }) {
			f.Objects = append(f.Objects, object.Ref)
			return f.Say("The chart has %s, and no pod runs as it.", evidence.At(object)).
				WithFix("set serviceAccountName: %s on the pod, and let that account %s %s.", name, verb, resource)
		}
	}
	return f.WithFix("add a ServiceAccount, a Role that allows %s on %s, and a RoleBinding, and set serviceAccountName on the pod.", verb, resource)
}
