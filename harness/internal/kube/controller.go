package kube

import (
	"context"
	_ "crypto/sha256" // for the digests in images' names
	"fmt"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Controller is a program that a cluster was running before seatrial came.
type Controller struct {
	Namespace string
	Container corev1.Container

	client   *Client
	selector string
}

// FindController looks in every namespace for a pod with the first of the selectors that any has. It is nil if there is none.
func (c *Client) FindController(ctx context.Context, selectors ...string) (*Controller, error) {
	for _, selector := range selectors {
		pods, err := c.Typed.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return nil, err
		}
		if len(pods.Items) > 0 {
			return &Controller{Namespace: pods.Items[0].Namespace, Container: pods.Items[0].Spec.Containers[0], client: c, selector: selector}, nil
		}
	}
	return nil, nil
}

// Version is the tag of its image.
func (c *Controller) Version() string {
	image, _ := reference.Parse(c.Container.Image) // one that is no name has no tag
	if tagged, isTagged := image.(reference.Tagged); isTagged {
		return tagged.Tag()
	}
	return "unknown"
}

// Health fails unless one of its pods is ready.
func (c *Controller) Health(ctx context.Context) (string, error) {
	pods, err := c.client.Typed.CoreV1().Pods(c.Namespace).List(ctx, metav1.ListOptions{LabelSelector: c.selector})
	if err != nil {
		return "", err
	}
	var health strings.Builder
	for _, pod := range pods.Items {
		if whyUnready(pod) == "" {
			fmt.Fprintf(&health, "%s:%d ", pod.UID, pod.Status.ContainerStatuses[0].RestartCount)
		}
	}
	if health.Len() == 0 {
		return "", fmt.Errorf("%s is down: namespace %s has no ready pod of it", c.selector, c.Namespace)
	}
	return health.String(), nil
}
