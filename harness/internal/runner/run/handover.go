package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

func (r *Run) engine(id engine.ID) engine.Engine {
	if id.Equal(r.EngineID) {
		return r.Engine
	}
	return r.Others[id.String()]
}

func (r *Run) open(id engine.ID) engine.Release {
	return r.engine(id).Open(engine.Target{Name: r.Script.Release, ID: r.id, Namespace: r.Namespace, Options: id.Options, Confined: r.Cluster.Confined})
}

// StalledByCRDs reports whether one of the run's engines has that trait.
func (r *Run) StalledByCRDs() bool {
	return slices.ContainsFunc(r.Script.Engines(r.EngineID), func(id engine.ID) bool { return r.engine(id).Traits().StalledByCRDs })
}

// Quotas has the most runs at a time for each of the run's engines that has such a limit.
func (r *Run) Quotas() map[engine.Family]int {
	quotas := map[engine.Family]int{}
	for _, id := range r.Script.Engines(r.EngineID) {
		if most := r.engine(id).Traits().AtOnce; most > 0 {
			quotas[id.Family] = most
		}
	}
	return quotas
}

// handOver has the holder let go of the release, if the step is another engine's.
func (r *Run) handOver(ctx context.Context, step script.Step) error {
	next := step.EngineOr(r.EngineID)
	if !step.Action.ByEngine() || next.Equal(r.holder) {
		return nil
	}
	err := r.release.Close(ctx)
	// A record that no engine keeps up would let a later helm uninstall delete the objects.
	if err == nil && registry.Semantics(r.holder).StoresRelease && !registry.Semantics(next).StoresRelease {
		err = r.deleteRevisions(ctx, r.Script.Release)
	}
	if err != nil {
		return fmt.Errorf("handing the release over from %s to %s: %w", r.holder, next, err)
	}
	r.holder, r.release = next, r.open(next)
	return nil
}

// adoptByInstall installs over objects that Helm has no record of. If Helm refuses them, it asks again with --take-ownership.
func (s *stepRunner) adoptByInstall(ctx context.Context) (engine.Outcome, error) {
	request := s.request(result.Install)
	refused, err := s.claim(ctx, request)
	if err != nil || refused.Claim != result.Failed || !strings.Contains(refused.Message, "invalid ownership metadata") {
		return refused, err
	}
	s.evidence.HandOver.Refusal = refused.Message
	first := *s
	if err := s.nextTry(ctx); err != nil {
		return refused, err
	}
	request.TakeOwnership = true
	outcome, err := s.claim(ctx, request)
	if err == nil && outcome.Unsupported != "" {
		*s = first // this Helm has no such flag, so its refusal stands
		return refused, nil
	}
	return outcome, err
}
