package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// CheckHandOver says why one engine cannot take a release over from another with that action. Both IDs must have passed registry.Check.
func CheckHandOver(from, to engine.ID, action result.Action) error {
	if from.Equal(to) {
		return nil
	}
	if definition, _ := registry.Find(to); from.Family == to.Family && from.Version != to.Version && definition.Namespace != "" {
		return fmt.Errorf("%s cannot take a release over from %s: a cluster runs one version of a controller", to, from)
	}
	// Helm's command needs nothing but Helm's storage, for any action.
	if action == result.Upgrade || action == result.Redeploy || registry.Semantics(from).StoresRelease && registry.Semantics(to).RollsBack() {
		return nil
	}
	return fmt.Errorf("%s cannot take a release over from %s in the step %s: let it upgrade or redeploy first", to, from, action)
}

// HandOver is what can be known beforehand of a step of a release that has changed engine. It is nil for every other step.
func (p *Plan) HandOver(own engine.ID, index int, namespace string, cluster chart.Capabilities) *evidence.HandOver {
	step := p.Steps[index]
	if !step.Action.ByEngine() || step.Action == result.Install {
		return nil
	}
	to, earlier := step.EngineOr(own), p.since(index)
	at := slices.IndexFunc(earlier, func(s Step) bool { return !s.EngineOr(own).Equal(to) })
	if at < 0 {
		return nil
	}
	from := earlier[at].EngineOr(own)
	h := &evidence.HandOver{From: from.String(), To: to.String(), Now: at == 0, FormerManager: fieldManager(from)}
	if !h.Now {
		return h
	}
	former, next := registry.SemanticsWith(from, earlier[0].Settings), registry.SemanticsWith(to, step.Settings)
	shareRecord := former.StoresRelease && next.StoresRelease || from.Family == to.Family
	h.Installs = next.StoresRelease && !former.StoresRelease
	h.LosesLookup = next.Order.WithoutLookup && !former.Order.WithoutLookup
	h.RunsInstallHooks = (h.Installs || next.Order.Syncs) && !former.Order.Syncs
	h.LosesInventory = !shareRecord && former.Prunes
	h.KeepsFields = !shareRecord && !(former.KeepsLastApplied && next.KeepsLastApplied) ||
		former.ServerSideApply && next.ServerSideApply && fieldManager(from) != fieldManager(to)
	h.Intended = p.intended(earlier[0], step, former, namespace, cluster)
	return h
}

// Before is the latest step that an engine took on the standing release, which there must be, before that one.
func (p *Plan) Before(index int) Step { return p.since(index)[0] }

// since lists the steps that engines took on the standing release before that one, the latest first.
func (p *Plan) since(index int) (earlier []Step) {
	for _, step := range slices.Backward(p.Steps[:index]) {
		if step.Action == result.Uninstall && step.Skipped == "" {
			break
		}
		if step.Action.ByEngine() && step.Skipped == "" {
			earlier = append(earlier, step)
		}
	}
	return earlier
}

// intended is nil if the chart does not render without a cluster.
func (p *Plan) intended(before, step Step, former manifest.Semantics, namespace string, cluster chart.Capabilities) map[timeline.Ref][]string {
	step.Revision = before.Revision + 1
	var renderings [2]manifest.Manifest
	for i, s := range []Step{before, step} {
		if s.Helm4 = former.Helm4; former.AlwaysInstalls {
			s.Revision = 1
		}
		var err error
		if renderings[i], err = p.ReleaseOf(s, namespace).Draw(cluster, i); err != nil {
			return nil
		}
	}
	changes, previous := map[timeline.Ref][]string{}, renderings[0].ByRef()
	for _, object := range renderings[1] {
		if manifest.IsWorkload(object.Ref) {
			paths := object.Fields.Differences(previous[object.Ref].Fields)
			changes[object.Ref] = slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
		}
	}
	return changes
}

// fieldManager is the name under which an engine writes.
func fieldManager(id engine.ID) string {
	switch id.Family {
	case engine.Flux, engine.FluxModel:
		return "helm-controller"
	case engine.ArgoCD:
		return "argocd-controller"
	case engine.Kubectl:
		return "kubectl-client-side-apply"
	}
	return "helm"
}
