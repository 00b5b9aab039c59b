package argocd

import (
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

const sharedObjects = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appprojects.argoproj.io}
spec: {group: argoproj.io, scope: Namespaced, names: {kind: AppProject, plural: appprojects}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: controller}
subjects: [{kind: ServiceAccount, name: controller, namespace: argocd}]
`

func TestReleasesOnOneClusterShareTheNewestCRDAndNothingElse(t *testing.T) {
	g, cluster := NewWithT(t), kubetest.New(t)
	client := cluster.Info().Client
	upstream, err := manifest.Parse(sharedObjects, "")
	g.Expect(err).NotTo(HaveOccurred())
	for _, release := range []struct{ version, instance, newest string }{{"v3.2.11", "", "v3.2.11"}, {"v3.10.0", "new", "v3.10.0"}, {"v3.2.11", "", "v3.10.0"}} {
		pods := kube.Components{Namespace: engine.InstanceName(Namespace, release.instance)}
		own := installation{parts{version: release.version, upstream: upstream}, engine.ClusterInfo{Client: client}, pods, release.instance}
		g.Expect(own.applySupport(t.Context())).To(BeEmpty())
		g.Expect(cluster.Get("", "CustomResourceDefinition/appprojects.argoproj.io").GetAnnotations()).To(HaveKeyWithValue(versionAnnotation, release.newest))
	}
	for binding, namespace := range map[string]string{"controller": "argocd", "controller-new": "argocd-new"} {
		g.Expect(cluster.Get("", "ClusterRoleBinding/"+binding).Object["subjects"]).To(ConsistOf(HaveKeyWithValue("namespace", namespace)))
		g.Expect(cluster.Get(namespace, "AppProject/default")).NotTo(BeNil())
	}
}

func TestTheVersionOfABuild(t *testing.T) {
	const path = "github.com/argoproj/argo-cd/v3"
	linked := []debug.BuildSetting{{Key: "-ldflags", Value: `-X ` + path + `/common.version=3.5.1 -X ` + path + `/common.kubectlVersion=v0.36.1`}}
	for want, info := range map[string]debug.BuildInfo{
		"3.5.1":  {Main: debug.Module{Path: path, Version: "(devel)"}, Settings: linked},
		"3.4.7":  {Main: debug.Module{Path: path, Version: "v3.4.7+dirty"}},
		"3.2.11": {Deps: []*debug.Module{{Path: path, Version: "v3.2.11"}}},
		"":       {Main: debug.Module{Path: path, Version: "v3.0.0-20260822223132-37ee0097cf85"}},
	} {
		NewWithT(t).Expect(versionIn(&info)).To(Equal(want))
	}
}
