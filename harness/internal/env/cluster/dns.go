package cluster

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	coreDNS    = "coredns"
	dnsAddress = "10.96.0.10"
	// apiServerPort is the one on the node.
	apiServerPort = 6443
	// One replica is enough for one node, and probing it often shortens the boot.
	// So does the API server's own address: a dial to its Service is lost until kube-proxy has started.
	dnsDeploymentPatch = `{"spec": {"replicas": 1, "strategy": {"type": "Recreate", "rollingUpdate": null},
		"template": {"spec": {"containers": [{"name": "coredns", "readinessProbe": {"periodSeconds": 1, "failureThreshold": 30},
			"env": [{"name": "KUBERNETES_SERVICE_HOST", "value": %q}, {"name": "KUBERNETES_SERVICE_PORT", "value": "%d"}]}]}}}}`
)

// corefile suits upstream's CoreDNS and the older assembled one alike. Like kubeadm's, it caches no name of the cluster's.
// Offline, every other name does not exist, and no query leaves the node.
func corefile(offline bool) string {
	others := "forward . /etc/resolv.conf\n    cache 30"
	if offline {
		others = "template ANY ANY {\n        rcode NXDOMAIN\n    }"
	}
	return `cluster.local:53 in-addr.arpa:53 ip6.arpa:53 {
    errors
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        ttl 30
    }
    loadbalance
}
.:53 {
    errors
    health
    ` + others + `
}
`
}

// configureDNS must come before the pod network, so that CoreDNS never starts with kubeadm's settings.
func (c *Cluster) configureDNS(ctx context.Context) error {
	settings := fmt.Appendf(nil, `{"data": {"Corefile": %q}}`, corefile(c.Offline()))
	if _, err := c.client.CoreV1().ConfigMaps(metav1.NamespaceSystem).
		Patch(ctx, coreDNS, types.MergePatchType, settings, metav1.PatchOptions{}); err != nil {
		return err
	}
	return kube.Retry(ctx, readyTimeout, func(ctx context.Context) error {
		api, err := c.client.DiscoveryV1().EndpointSlices(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
		if err != nil {
			return err
		}
		if len(api.Endpoints) == 0 || len(api.Ports) == 0 {
			return errors.New("the API server has not published its address")
		}
		return c.pointDNSAt(ctx, api.Endpoints[0].Addresses[0], *api.Ports[0].Port)
	})
}

func (c *Cluster) pointDNSAt(ctx context.Context, apiServer string, port int32) error {
	patch := fmt.Appendf(nil, dnsDeploymentPatch, apiServer, port)
	_, err := c.client.AppsV1().Deployments(metav1.NamespaceSystem).Patch(ctx, coreDNS, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	return err
}
