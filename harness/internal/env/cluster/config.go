package cluster

import (
	"fmt"
	"maps"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// These patches trade durability and rate limits for speed. None changes what a controller decides.
// All runs' watches share one connection, and at the usual limit of 100 streams the server can refuse a request.
// They name no apiVersion, so that kind turns extraArgs into a list where kubeadm's v1beta4 wants one.
const (
	controlPlanePatch = `kind: ClusterConfiguration
etcd:
  local:
    extraArgs: {unsafe-no-fsync: "true"}
apiServer:
  extraArgs: {enable-priority-and-fairness: "false", http2-max-streams-per-connection: "2000"}
controllerManager:
  extraArgs: {leader-elect: "false", kube-api-qps: "300", kube-api-burst: "600"}
scheduler:
  extraArgs: {leader-elect: "false", kube-api-qps: "300", kube-api-burst: "600"}
`
	// kind itself turns off disk eviction and the collection of images.
	kubeletPatch = `kind: KubeletConfiguration
maxPods: 250
serializeImagePulls: false
registryPullQPS: 0
kubeAPIQPS: 300
kubeAPIBurst: 600
eventRecordQPS: 300
eventBurst: 600
`
	// On cgroup v1, runc's systemd driver freezes each container as it starts, and on a busy machine that fails.
	// From Kubernetes 1.35, the kubelet does not start there unless it is told to.
	cgroupfsKubeletPatch = `kind: KubeletConfiguration
cgroupDriver: cgroupfs
failCgroupV1: false
`
	cgroupfsContainerdPatch = `[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
SystemdCgroup = false
`
	etcdTagPatch = `kind: ClusterConfiguration
etcd: {local: {imageTag: %q}}
`
	registryHostsPatch = `[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "` + registryHostsDir + `"
`
)

// kindConfig completes a shape. Its own patches go last, and so win.
func kindConfig(shape *v1alpha4.Cluster, node images.Node, mirrored, cgroupV1 bool) *v1alpha4.Cluster {
	config := shape.DeepCopy()
	for i := range config.Nodes {
		config.Nodes[i].Image = node.Ref
	}
	config.Networking = v1alpha4.Networking{APIServerAddress: "127.0.0.1", PodSubnet: podRange, ServiceSubnet: serviceRange, DisableDefaultCNI: true}
	// The gate lets the kubelet go on where it may not raise its own limits, as on a sandboxed host.
	config.FeatureGates = map[string]bool{"KubeletInUserNamespace": true}
	maps.Copy(config.FeatureGates, shape.FeatureGates)
	config.KubeadmConfigPatches, config.ContainerdConfigPatches = []string{controlPlanePatch, kubeletPatch}, nil
	if !hasOwnAudit(shape) {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, auditPatch)
	}
	if node.EtcdTag != "" {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, fmt.Sprintf(etcdTagPatch, node.EtcdTag))
	}
	// Only when needed, since any such patch makes kind restart containerd.
	if mirrored {
		config.ContainerdConfigPatches = []string{registryHostsPatch}
	}
	if cgroupV1 {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, cgroupfsKubeletPatch)
		config.ContainerdConfigPatches = append(config.ContainerdConfigPatches, cgroupfsContainerdPatch)
	}
	config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, shape.KubeadmConfigPatches...)
	config.ContainerdConfigPatches = append(config.ContainerdConfigPatches, shape.ContainerdConfigPatches...)
	return config
}
