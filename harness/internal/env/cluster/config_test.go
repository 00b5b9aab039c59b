package cluster

import (
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func TestKindConfig(t *testing.T) {
	g := NewWithT(t)
	upstream := kindConfig(oneNode(), images.Node{}, false, false)
	g.Expect(upstream.Networking.APIServerAddress).To(Equal("127.0.0.1"))
	g.Expect(upstream.Networking.DisableDefaultCNI).To(BeTrue(), "a pod could start before the egress rules")
	g.Expect(upstream.KubeadmConfigPatches).NotTo(ContainElement(ContainSubstring("imageTag")))
	g.Expect(upstream.ContainerdConfigPatches).To(BeEmpty())

	assembled := kindConfig(oneNode(), images.Node{EtcdTag: "3.5.16-0"}, true, true)
	g.Expect(assembled.KubeadmConfigPatches).To(ContainElement(ContainSubstring(`imageTag: "3.5.16-0"`)))
	g.Expect(assembled.ContainerdConfigPatches).To(ConsistOf(ContainSubstring(registryHostsDir), ContainSubstring("SystemdCgroup = false")))
	g.Expect(assembled.KubeadmConfigPatches).To(ContainElement(ContainSubstring("cgroupDriver: cgroupfs")), "the kubelet and containerd must agree")
	g.Expect(assembled.KubeadmConfigPatches).To(ContainElement(ContainSubstring("failCgroupV1: false")))

	// kind silently ignores a patch whose kind matches nothing.
	for _, patch := range assembled.KubeadmConfigPatches {
		var target struct{ Kind string }
		g.Expect(yaml.Unmarshal([]byte(patch), &target)).To(Succeed())
		g.Expect(target.Kind).To(BeElementOf("ClusterConfiguration", "KubeletConfiguration"))
	}
}

func TestOnlyAnOnlineClusterReachesOut(t *testing.T) {
	g := NewWithT(t)
	g.Expect(corefile(false)).To(ContainSubstring("forward"))
	g.Expect(corefile(true)).NotTo(ContainSubstring("forward"))

	fromPods := ContainElement(HavePrefix("-s " + podRange))
	g.Expect(egressRules(false)).To(And(ContainElement(HavePrefix("-d "+serviceRange)), Not(fromPods)))
	g.Expect(egressRules(true)).To(And(ContainElements(egressRules(false)), fromPods))
}

func TestStoredName(t *testing.T) {
	g := NewWithT(t)
	g.Expect(storedName("app", []string{"app:latest"})).To(Equal("docker.io/library/app:latest"))
	g.Expect(storedName("app:dev", []string{"other:1", "localhost/app:dev"})).To(Equal("localhost/app:dev"))
	g.Expect(storedName("4063012a2d7d", []string{"app:dev"})).Error().To(MatchError(ContainSubstring("app:dev")))
}

func oneNode() *v1alpha4.Cluster {
	config, _ := Shape{}.config()
	return config
}
