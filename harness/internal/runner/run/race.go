package run

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// lostRace is an error if the engine failed by timing alone, which is no claim about the chart.
func (s *stepRunner) lostRace(outcome engine.Outcome) error {
	if outcome.Claim != result.Failed {
		return nil
	}
	objects := slices.Concat(s.prerendered[s.index], s.evidence.Manifest)
	if engine.LostRace(outcome.Message, objects) || s.outranDiscovery(outcome.Message) {
		return fmt.Errorf("%s lost a race in the cluster, which says nothing about the chart; run it again: %s", s.holder, outcome.Message)
	}
	return nil
}

// outranDiscovery holds if Helm installed the CRDs of crds/, and looked for their kinds before the API server listed them.
func (s *stepRunner) outranDiscovery(message string) bool {
	unmapped := engine.UnmappedKinds(message)
	if len(unmapped) == 0 || !registry.Semantics(s.holder).StoresRelease {
		return false
	}
	installed := slices.DeleteFunc(slices.Clone(s.prerendered[s.index]), func(o manifest.Object) bool { return !o.FromCRDs }).APIVersions()
	served, err := s.Cluster.Client.APIVersions()
	isLacking := func(kind string) bool { return !slices.Contains(installed, kind) || !slices.Contains(served, kind) }
	return err == nil && !slices.ContainsFunc(unmapped, isLacking)
}
