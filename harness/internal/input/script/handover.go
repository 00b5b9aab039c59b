package script

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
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
func (p *Script) HandOver(own engine.ID, index int, namespace string, cluster chart.Capabilities) *facts.HandOver {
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
	h := &facts.HandOver{From: from.String(), To: to.String(), Now: at == 0, Manager: fieldManager(to)}
	for _, s := range earlier[at:] {
		if id := s.EngineOr(own); !id.Equal(to) && !slices.Contains(h.FormerManagers, fieldManager(id)) {
			h.FormerManagers = append(h.FormerManagers, fieldManager(id))
		}
	}
	if !h.Now {
		return h
	}
	former, next := registry.SemanticsWith(from, earlier[0].Settings), registry.SemanticsWith(to, step.Settings)
	shareRecord := former.StoresRelease && next.StoresRelease || from.Family == to.Family
	h.Installs = next.StoresRelease && !former.StoresRelease
	h.LosesLookup = next.Order.WithoutLookup && !former.Order.WithoutLookup
	h.RunsInstallHooks = (h.Installs || next.Order.Syncs) && !former.Order.Syncs
	h.LosesInventory = !shareRecord && former.Prunes
	h.KeepsFields = !shareRecord && (!former.KeepsLastApplied || !next.KeepsLastApplied) ||
		former.ServerSideApply && next.ServerSideApply && fieldManager(from) != fieldManager(to)
	h.PodTemplates = templateChanges(p.ReleaseOf(earlier[0], namespace), p.ReleaseOf(step, namespace), former, next, cluster)
	return h
}

// Before is the latest step that an engine took on the standing release, which there must be, before that one.
func (p *Script) Before(index int) Step { return p.since(index)[0] }

// since lists the steps that engines took on the standing release before that one, the latest first.
func (p *Script) since(index int) (earlier []Step) {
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
