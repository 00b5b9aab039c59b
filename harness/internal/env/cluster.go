package env

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/component-helpers/resource"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// home is the namespace of seatrial's own pods.
const home = "seatrial-system"

// describe asks a cluster what runs must know of it.
func describe(ctx context.Context, config *rest.Config, forEngines engine.ClusterInfo) (*Cluster, error) {
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	const answerLimit = 20 * time.Second
	version, err := client.Version(ctx, answerLimit)
	if err != nil {
		return nil, fmt.Errorf("the cluster at %s does not answer: %w", config.Host, err)
	}
	forEngines.Client, forEngines.Kubernetes = client, version
	c := &Cluster{forEngines: forEngines, ClusterInfo: kube.ClusterInfo{Client: client, Kubernetes: version, Reserved: []string{forEngines.Home}}}
	for _, definition := range registry.Definitions() {
		c.Reserved = append(c.Reserved, definition.Namespace)
	}
	c.APIVersions, err = client.APIVersions()
	return c, err
}

// measure sets Room, Processors and memory.
func (c *Cluster) measure(ctx context.Context) error {
	nodes, err := c.Client.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	pods, err := c.Client.Typed.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	// Every node of kind reports all of the runtime's.
	for _, node := range nodes.Items {
		c.Processors, c.memory = int(node.Status.Capacity.Cpu().Value()), node.Status.Capacity.Memory().Value()
	}
	free := map[corev1.ResourceName]int64{}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		for _, node := range nodes.Items {
			if len(node.Spec.Taints) == 0 {
				free[name] += node.Status.Allocatable.Name(name, "").MilliValue()
			}
		}
		for _, pod := range pods.Items {
			requests := resource.PodRequests(&pod, resource.PodResourcesOptions{})
			free[name] -= requests.Name(name, "").MilliValue()
		}
	}
	c.Room = free
	return nil
}
