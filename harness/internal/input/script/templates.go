package script

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// templateChanges tells what a change of engine does to each pod template apart from what a change of chart does.
// It is nil if a chart does not render without a cluster.
func templateChanges(standing, wanted chart.Release, former, next lifecycle.Semantics, cluster chart.Capabilities) map[timeline.Ref]facts.TemplateChange {
	deployed, err := renderAs(former, standing, cluster, 0)
	if err != nil {
		return nil
	}
	cluster.Objects = configuration(deployed, standing.Namespace)
	again, handedOver := standing, standing
	again.Revision, handedOver.Revision, wanted.Revision = standing.Revision+1, wanted.Revision, standing.Revision+1
	redeployed, redeployErr := renderAs(former, again, cluster, 1)
	upgraded, upgradeErr := renderAs(former, wanted, cluster, 1)
	moved, moveErr := renderAs(next, handedOver, cluster, 1)
	if errors.Join(redeployErr, upgradeErr, moveErr) != nil {
		return nil
	}
	changes := map[timeline.Ref]facts.TemplateChange{}
	for _, workload := range deployed {
		if manifest.IsWorkload(workload.Ref) && len(templateDifferences(workload, redeployed)) == 0 {
			changes[workload.Ref] = facts.TemplateChange{ByChart: len(templateDifferences(workload, upgraded)) > 0, ByEngine: templateDifferences(workload, moved)}
		}
	}
	return changes
}

func renderAs(semantics lifecycle.Semantics, release chart.Release, cluster chart.Capabilities, draw int) (manifest.Manifest, error) {
	if release.Helm4 = semantics.Helm4; semantics.AlwaysInstalls {
		release.Revision = 1
	}
	if semantics.AddsBuildMetadata {
		release.Chart = release.Chart.WithBuildMetadata()
	}
	if semantics.Order.WithoutLookup {
		cluster.Objects = nil
	}
	return release.Draw(cluster, draw)
}

func templateDifferences(workload manifest.Object, other manifest.Manifest) []string {
	twin, _ := other.Find(workload.Ref)
	return slices.DeleteFunc(workload.Fields.Differences(twin.Fields), func(path string) bool { return !strings.HasPrefix(path, "spec.template.") })
}

// configuration lists the Secrets and ConfigMaps as lookup would find them, since that is how a chart keeps what it has drawn.
func configuration(objects manifest.Manifest, namespace string) (stored []*unstructured.Unstructured) {
	for _, object := range objects {
		if kind := object.Ref.Kind(); kind != "Secret" && kind != "ConfigMap" {
			continue
		}
		body, data := object.Body.DeepCopy(), map[string]any{}
		for path, value := range object.Fields {
			if key, isData := strings.CutPrefix(path, "data."); isData {
				data[key] = value
			}
		}
		if body.Object["data"] = data; body.GetNamespace() == "" {
			body.SetNamespace(namespace)
		}
		stored = append(stored, body)
	}
	return stored
}
