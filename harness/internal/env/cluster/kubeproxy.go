package cluster

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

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
