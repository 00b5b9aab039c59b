package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// NameLabel names the component that a pod belongs to.
	NameLabel = "app.kubernetes.io/name"
	// ManagedByLabel has the value Manager on each namespace that seatrial creates.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// BuildAnnotation on a pod says what it was set up from.
	BuildAnnotation = "seatrial.dev/build"

	startLimit = 5 * time.Minute
)

// ErrNoImage means that a component's image cannot be pulled, which waiting does not cure.
var ErrNoImage = errors.New("its image cannot be pulled")

// HealthChecker is a set of programs that can be down. The value of Health changes when one has been restarted or replaced.
type HealthChecker interface {
	Health(ctx context.Context) (string, error)
}

// Components are long-running programs of one namespace, each with one pod.
type Components struct {
	Client    *Client
	Namespace string
	Names     []string
	// Build is what their pods' BuildAnnotation must say, so that a pod from an earlier set-up does not count.
	Build string
}

// Health fails unless every component is ready. Its value changes when one has been restarted or replaced.
func (c Components) Health(ctx context.Context) (string, error) {
	pods, err := c.Client.Typed.CoreV1().Pods(c.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	var health strings.Builder
	for _, name := range c.Names {
		own := slices.DeleteFunc(slices.Clone(pods.Items), func(p corev1.Pod) bool {
			return p.Labels[NameLabel] != name || p.DeletionTimestamp != nil
		})
		if len(own) != 1 {
			return "", fmt.Errorf("%s is down: namespace %s has no current pod of it", name, c.Namespace)
		}
		if own[0].Annotations[BuildAnnotation] != c.Build {
			const cause = "as when another seatrial process has other binaries, proxies or CAs"
			return "", fmt.Errorf("%s is down: namespace %s runs another build of it, %s", name, c.Namespace, cause)
		}
		if why := whyUnready(own[0]); strings.Contains(why, "ImagePull") {
			return "", fmt.Errorf("%s is down: %w: pod %s/%s %s", name, ErrNoImage, c.Namespace, own[0].Name, why)
		} else if why != "" {
			return "", fmt.Errorf("%s is down: pod %s/%s %s", name, c.Namespace, own[0].Name, why)
		}
		fmt.Fprintf(&health, "%s:%d ", own[0].UID, own[0].Status.ContainerStatuses[0].RestartCount)
	}
	return health.String(), nil
}

// Await waits until every component is ready.
func (c Components) Await(ctx context.Context) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	return Retry(ctx, startLimit, func(ctx context.Context) error {
		_, err := c.Health(ctx)
		if errors.Is(err, ErrNoImage) {
			giveUp(err)
		}
		return err
	})
}

func whyUnready(pod corev1.Pod) string {
	if len(pod.Status.ContainerStatuses) == 0 {
		return "is " + string(pod.Status.Phase)
	}
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			return strings.TrimSpace("is waiting: " + waiting.Reason + " " + waiting.Message)
		}
		if !container.Ready {
			return "is not ready"
		}
	}
	return ""
}

// Retry repeats try until it succeeds. Past the limit, the error is the last that it gave.
func Retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, limit, true, func(ctx context.Context) (bool, error) {
		err := try(ctx)
		if ctx.Err() == nil || last == nil {
			last = err
		}
		return err == nil, nil
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return fmt.Errorf("after %s: %w", limit, last)
	}
}
