package handover

import (
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/timeline"
)

// templateChanges tells what a change of engine does to each pod template apart from what a change of chart does.
// It is nil if a chart does not render without a cluster.
func templateChanges(standing, wanted chart.Release, from, to engine.ID, cluster render.Cluster) map[timeline.Ref]facts.TemplateChange {
	deployed, err := registry.Renderer(from, standing, cluster).Objects(0)
	if err != nil {
		return nil
	}
	order := registry.SemanticsOf(from, standing).Order
	hooks := slices.DeleteFunc(slices.Clone(deployed), func(o manifest.Object) bool { return !order.IsHook(o) })
	cluster = cluster.Holding(standing, order, deployed, hooks)
	again, handedOver := standing, standing
	again.Revision, handedOver.Revision, wanted.Revision = standing.Revision+1, wanted.Revision, standing.Revision+1
	redeployed, redeployErr := registry.Renderer(from, again, cluster).Objects(1)
	upgraded, upgradeErr := registry.Renderer(from, wanted, cluster).Objects(1)
	moved, moveErr := registry.Renderer(to, handedOver, cluster).Objects(1)
	if errors.Join(redeployErr, upgradeErr, moveErr) != nil {
		return nil
	}
	changes := map[timeline.Ref]facts.TemplateChange{}
	for _, workload := range deployed {
		if manifest.IsWorkload(workload.Ref) && len(templateDifferences(workload, redeployed)) == 0 {
			changes[workload.Ref] = facts.TemplateChange{
				ByChart:  len(templateDifferences(workload, upgraded)) > 0,
				ByEngine: templateDifferences(workload, moved),
			}
		}
	}
	return changes
}

func templateDifferences(workload manifest.Object, other manifest.Manifest) []string {
	twin, _ := other.Find(workload.Ref)
	paths := workload.Fields.Differences(twin.Fields)
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
}
