package argocd

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func TestOnlyOurOwnClusterExcusesAnAutoscalerWithoutMetrics(t *testing.T) {
	for _, c := range []struct {
		version           string
		existing, excused bool
	}{{"v3.5.1", false, true}, {"v3.5.1", true, false}, {"v3.2.11", false, false}} {
		g, cluster := NewWithT(t), kubetest.New(t)
		upstream, err := manifest.Parse(sharedObjects+"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {a: b}}", "")
		g.Expect(err).NotTo(HaveOccurred())
		own := installation{
			parts:   parts{version: c.version, upstream: upstream},
			cluster: engine.ClusterInfo{Client: cluster.Info().Client, Existing: c.existing},
			pods:    kube.Components{Namespace: Namespace},
		}
		g.Expect(own.applySupport(t.Context())).To(BeEmpty())
		settings := cluster.Get(Namespace, "ConfigMap/argocd-cm").Object["data"].(map[string]any)
		g.Expect(settings).To(HaveKey("a"))
		g.Expect(settings["resource.customizations.health.autoscaling_HorizontalPodAutoscaler"] != nil).To(Equal(c.excused), "%v", c)
	}
}
