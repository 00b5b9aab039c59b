package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

const readyTimeout = 3 * time.Minute

func (c *Cluster) awaitReadyLoading(ctx context.Context, preload func() (images.Image, error)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.awaitReady(ctx) })
	if preload != nil {
		group.Go(func() error {
			image, err := preload()
			if err != nil {
				return err
			}
			return c.Load(ctx, image)
		})
	}
	return group.Wait()
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	for _, check := range []func(context.Context) error{c.nodesReady, c.accountReady, c.dnsReady, c.kubeProxyReady, c.dnsReachable} {
		if err := kube.Retry(ctx, readyTimeout, check); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) apiReady(ctx context.Context) error {
	if err := c.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
		return fmt.Errorf("its API server is not ready (%w)", err)
	}
	return nil
}

func (c *Cluster) nodesReady(ctx context.Context) error {
	return c.eachNode(func(name string) error { return c.nodeReady(ctx, name) })
}

// nodeReady also records the control plane's address.
func (c *Cluster) nodeReady(ctx context.Context, name string) error {
	node, err := c.client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if name == c.node() {
		c.record.NodeIP = addressOf(node)
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type != corev1.NodeReady {
			continue
		}
		if condition.Status != corev1.ConditionTrue {
			return fmt.Errorf("the node is not ready: %s", condition.Message)
		}
		return nil
	}
	return errors.New("the node has not reported yet")
}

func (c *Cluster) accountReady(ctx context.Context) error {
	_, err := c.client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
	return err
}

func (c *Cluster) dnsReady(ctx context.Context) error {
	pods, err := c.client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{LabelSelector: "k8s-app=kube-dns"})
	if err != nil {
		return err
	}
	seen := "it has no pod"
	for _, pod := range pods.Items {
		seen = "its pod is " + string(pod.Status.Phase)
		for _, status := range pod.Status.ContainerStatuses {
			if status.Ready && pod.DeletionTimestamp == nil {
				return nil
			}
			if waiting := status.State.Waiting; waiting != nil {
				seen = waiting.Reason + " " + waiting.Message
			}
		}
	}
	return fmt.Errorf("CoreDNS is not ready: %s", seen)
}

// dnsReachable shows that kube-proxy routes Services, too. Until it does the egress rules drop each dial, so none is given long.
func (c *Cluster) dnsReachable(ctx context.Context) error {
	if err := c.onNode(`timeout 0.25 bash -c ": </dev/tcp/$1/53"`, dnsAddress).Run(ctx); err != nil {
		return fmt.Errorf("the DNS Service does not answer: %w", err)
	}
	return nil
}
