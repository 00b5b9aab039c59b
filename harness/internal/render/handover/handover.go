// Package handover works out what changes when one engine takes a release over from another.
package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Of is what can be known beforehand of a step of a release that has changed engine. It is nil for every other step.
func Of(p *script.Script, own engine.ID, index int, namespace string, cluster render.Cluster) *facts.HandOver {
	step := p.Steps[index]
	if !step.Action.ByEngine() || step.Action == result.Install {
		return nil
	}
	to, earlier := step.EngineOr(own), p.Since(index)
	at := slices.IndexFunc(earlier, func(s script.Step) bool { return !s.EngineOr(own).Equal(to) })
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
	h.RunsInstallHooks = (h.Installs || next.Order.RerunsInstallHooks) && !former.Order.RerunsInstallHooks
	h.LosesInventory = !shareRecord && former.Prunes
	h.KeepsFields = !shareRecord && (!former.KeepsLastApplied || !next.KeepsLastApplied) ||
		former.ServerSideApply && next.ServerSideApply && fieldManager(from) != fieldManager(to)
	h.PodTemplates = templateChanges(p.ReleaseOf(earlier[0], namespace), p.ReleaseOf(step, namespace), from, to, cluster)
	return h
}

func fieldManager(id engine.ID) string { return registry.Semantics(id).Manager }
