package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

func stopsKustomize(issue apiserver.Issue) bool {
	return issue.RefusedBy == apiserver.Kustomize || issue.RefusedBy == apiserver.ByName
}

// refuses reports whether the step fails on an issue when it comes to apply the object. Stands says that the cluster has the object already.
func refuses(p facts.Prediction, o manifest.Object, issue apiserver.Issue, stands bool) bool {
	if issue.OfNull && dropsNulls(p, o, stands) {
		return false
	}
	switch issue.RefusedBy {
	case apiserver.APIServer:
		return true
	case apiserver.ServerSideApply:
		return p.AppliesOnServer(o)
	case apiserver.ServerSideSync:
		return p.Order.Syncs && p.Deploys() && p.AppliesOnServer(o)
	case apiserver.Helm4Adoption:
		return p.Semantics.Helm4 && p.Semantics.StoresRelease && p.Order.IsOrdinary(o) && !stands
	case apiserver.ByName:
		return needsName(p, o)
	}
	return false
}

// dropsNulls holds for a patch from the client, in which a null removes its key, and for kubectl apply, which creates objects to match.
func dropsNulls(p facts.Prediction, o manifest.Object, stands bool) bool {
	if !p.Deploys() || p.AppliesOnServer(o) || p.Replaces(o) {
		return false
	}
	return !p.Semantics.StoresRelease || stands && p.Order.IsOrdinary(o)
}

// needsName holds unless the engine just creates the object, or names it itself.
func needsName(p facts.Prediction, o manifest.Object) bool {
	switch {
	case p.Order.Syncs:
		return !p.Order.IsHook(o) && !p.Replaces(o)
	case !p.Semantics.StoresRelease || p.AppliesOnServer(o):
		return true
	case p.Order.IsHook(o):
		return len(o.DeletePolicies) == 0 || slices.Contains(o.DeletePolicies, "before-hook-creation")
	}
	// Flux passes the ordinary resources through Kustomize, whatever it does with hooks.
	return !p.Semantics.Helm4 || p.Semantics.SkipsUnchanged || p.Action != result.Install
}
