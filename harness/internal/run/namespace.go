package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Label marks the namespaces of runs.
const Label = "seatrial.dev/run"

const setUpLimit = time.Minute

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// label makes a name fit for Kubernetes.
func label(name string, longest int) string {
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}

func namespaceFor(scenario, engine string) string {
	return fmt.Sprintf("%s-%s-%s", label(scenario, 32), label(engine, 16), label(rand.Text(), 5))
}

// createNamespace waits for what every pod needs, since a pod that comes sooner is retried only after a back-off.
func (r *Run) createNamespace(ctx context.Context) error {
	client := r.Cluster.Client
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.Namespace, Labels: map[string]string{Label: "true"}}}
	if _, err := client.Typed.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, setUpLimit, fmt.Errorf("the cluster did not set up namespace %s within %s", r.Namespace, setUpLimit))
	defer cancel()
	for resource, name := range map[string]string{"serviceaccounts": "default", "configmaps": "kube-root-ca.crt"} {
		objects := client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(r.Namespace)
		if err := kube.Until(ctx, objects, name, func(o *metav1.PartialObjectMetadata) (bool, error) { return o != nil, nil }); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) deleteNamespace(ctx context.Context) error {
	return kube.IgnoreNotFound(r.Cluster.Client.Typed.CoreV1().Namespaces().Delete(ctx, r.Namespace, metav1.DeleteOptions{}))
}

// AwaitGone waits, after Close, until the namespace has gone. If ctx ends first, the error says what holds it.
func (r *Run) AwaitGone(ctx context.Context) error {
	var holds []string
	namespaces := r.Cluster.Client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
	err := kube.Until(ctx, namespaces, r.Namespace, func(namespace *corev1.Namespace) (bool, error) {
		if namespace == nil {
			return true, nil
		}
		holds = nil
		for _, condition := range namespace.Status.Conditions {
			if condition.Status == corev1.ConditionTrue {
				holds = append(holds, condition.Message)
			}
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("namespace %s is still being deleted (%w): %s", r.Namespace, err, strings.Join(holds, "; "))
	}
	return nil
}
