package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// podNetwork needs no daemon and no image: the nodes share one link, and have a route to each other's pods.
// MTU stands for eth0's, and RANGE for the node's own pods'.
const podNetwork = `{
  "cniVersion": "0.3.1",
  "name": "seatrial",
  "plugins": [
    {
      "type": "ptp",
      "mtu": MTU,
      "ipam": {"type": "host-local", "dataDir": "/run/pod-addresses", "subnet": "RANGE", "routes": [{"dst": "0.0.0.0/0"}]}
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
`

const podNetworkFile = "/etc/cni/net.d/10-seatrial.conflist"

// The file is written in place: containerd does not notice one that is moved into its folder.
// The arguments are the range of all pods, that of this node's, and each other node's address and range.
const startNetwork = `
	all=$1 own=$2
	for ((i = 3, j = 4; i < $#; i += 2, j += 2)); do
		ip route replace "${!j}" via "${!i}"
		iptables --wait -t mangle --insert POSTROUTING -d "${!i},${!j}" -j RETURN
	done
	# Podman's host gives its own address to what one node sends to another's pod, so the answer must be let out to it.
	(($# == 2)) || iptables --wait -t mangle --insert POSTROUTING -s "$all" -m conntrack --ctdir REPLY -j RETURN
	iptables --wait -t nat --append POSTROUTING -s "$all" ! -d "$all" -o eth0 -j MASQUERADE
	mkdir -p /etc/cni/net.d
	sed "s/MTU/$(cat /sys/class/net/eth0/mtu)/; s,RANGE,$own," >` + podNetworkFile

// startPodNetwork lets pods start, and allows egress toward the other nodes. Pods that it lets out leave under their node's address.
func (c *Cluster) startPodNetwork(ctx context.Context) error {
	ranges, addresses := map[string]string{c.node(): podRange}, map[string]string{}
	if c.record.Workers > 0 {
		if err := kube.Retry(ctx, readyTimeout, func(ctx context.Context) error { return c.locateNodes(ctx, ranges, addresses) }); err != nil {
			return err
		}
	}
	return c.eachNode(func(node string) error {
		args := []string{podRange, ranges[node]}
		for other, address := range addresses {
			if other != node {
				args = append(args, address, ranges[other])
			}
		}
		start := c.record.Runtime.Shell(node, startNetwork, args...)
		start.Stdin = strings.NewReader(podNetwork)
		return start.Run(ctx)
	})
}

func (c *Cluster) locateNodes(ctx context.Context, ranges, addresses map[string]string) error {
	for _, name := range c.nodes() {
		node, err := c.client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if ranges[name], addresses[name] = node.Spec.PodCIDR, addressOf(node); ranges[name] == "" || addresses[name] == "" {
			return fmt.Errorf("node %s has no addresses yet", name)
		}
	}
	return nil
}

func addressOf(node *corev1.Node) string {
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}

const (
	kubeProxy = "kube-proxy"
	// kubeadm gives kube-proxy no request, so a busy node starves it, and a Service refuses dials long after its pod is ready.
	kubeProxyPatch = `{"spec": {"template": {"spec": {"containers": [{"name": "kube-proxy", "resources": {"requests": {"cpu": "100m"}}}]}}}}`
)

func (c *Cluster) reserveForKubeProxy(ctx context.Context) error {
	_, err := c.client.AppsV1().DaemonSets(metav1.NamespaceSystem).
		Patch(ctx, kubeProxy, types.StrategicMergePatchType, []byte(kubeProxyPatch), metav1.PatchOptions{})
	return err
}

// kubeProxyReady keeps a run from starting while a pod made before the patch is being replaced.
func (c *Cluster) kubeProxyReady(ctx context.Context) error {
	set, err := c.client.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(ctx, kubeProxy, metav1.GetOptions{})
	if err != nil {
		return err
	}
	nodes := len(c.nodes())
	if s := set.Status; s.ObservedGeneration < set.Generation || int(s.UpdatedNumberScheduled) < nodes || int(s.NumberReady) < nodes {
		return errors.New("kube-proxy is not ready on every node")
	}
	return nil
}
