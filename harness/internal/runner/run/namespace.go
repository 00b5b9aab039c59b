package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Label marks the namespaces of runs.
const Label = "seatrial.dev/run"

const setUpLimit = time.Minute

func idFor(scenario, engine string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s-%s-%s", script.Label(scenario, 32), script.Label(engine, 16), script.Label(rand.Text(), 5)), "-")
}

// namespaceExists waits out one that is being deleted, and refuses one that the run may not write in.
func (r *Run) namespaceExists(ctx context.Context, name string) (bool, error) {
	if name == r.id {
		return false, nil
	}
	namespace, err := r.Cluster.Client.Typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil:
		return false, kube.IgnoreNotFound(err)
	case namespace.DeletionTimestamp != nil:
		ctx, cancel := context.WithTimeout(ctx, setUpLimit)
		defer cancel()
		return false, r.awaitNamespaceGone(ctx, name)
	case r.Cluster.Existing:
		return false, engine.SkipError("the cluster has namespace " + name + " already, and seatrial writes only in those that it creates")
	case namespace.Labels[Label] != "":
		return false, fmt.Errorf("namespace %s is that of another run, which was kept or is under way; seatrial cluster down removes it", name)
	}
	return true, nil
}

// createNamespaces leaves to the chart those that it renders.
func (r *Run) createNamespaces(ctx context.Context) error {
	for i, name := range r.inventory.Namespaces {
		if _, rendered := r.everyObject().Find(timeline.NewRef("Namespace", name)); rendered && name != r.Namespace {
			continue
		}
		err := r.createNamespace(ctx, name)
		if apierrors.IsAlreadyExists(err) {
			r.inventory.Namespaces = r.inventory.Namespaces[:i] // someone has just made it, so it is not ours to delete
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// createNamespace waits for what every pod needs, since a pod that comes sooner is retried only after a back-off.
func (r *Run) createNamespace(ctx context.Context, name string) error {
	client := r.Cluster.Client
	labels := r.podSecurity()[name].Labels()
	labels[Label], labels[kube.ManagedByLabel] = "true", kube.Manager
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	// An interrupt must not let the namespace appear after the clean-up.
	if _, err := client.Typed.CoreV1().Namespaces().Create(context.WithoutCancel(ctx), namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, setUpLimit, fmt.Errorf("the cluster did not set up namespace %s within %s", name, setUpLimit))
	defer cancel()
	for resource, object := range map[string]string{"serviceaccounts": "default", "configmaps": "kube-root-ca.crt"} {
		objects := client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(name)
		if err := kube.Until(ctx, objects, object, func(o *metav1.PartialObjectMetadata) (bool, error) { return o != nil, nil }); err != nil {
			return err
		}
	}
	return nil
}

// GoesUnattended holds if nothing of the run could hold up the deletion of its namespaces, and no later run needs them gone.
// A finalizer comes from the chart, from a pod that has been given rights, or from the operator of a custom resource.
func (r *Run) GoesUnattended() bool {
	mayFinalize := func(o manifest.Object) bool {
		return strings.HasSuffix(o.Ref.Kind(), "RoleBinding") || facts.IsCustom(o) || hasCustomFinalizers(o)
	}
	return !r.Cluster.Existing && !r.Footprint.Alone && !r.Footprint.Lingers() && !slices.ContainsFunc(r.everyObject(), mayFinalize)
}

// AwaitGone waits, after Close, until the run's namespaces have gone. If ctx ends first, the error says what holds them.
func (r *Run) AwaitGone(ctx context.Context) (err error) {
	for _, name := range r.inventory.Namespaces {
		err = errors.Join(err, r.awaitNamespaceGone(ctx, name))
	}
	if err == nil {
		r.inventory.Namespaces = nil // a later run may make one of the same name
	}
	return err
}

// awaitNamespaceGone does not wait for one that stays. On seatrial's own cluster, it takes off the finalizers whose controllers went with a run's namespace.
func (r *Run) awaitNamespaceGone(ctx context.Context, name string) error {
	var holds []string
	err := kube.Until(ctx, r.Cluster.Client.Dynamic.Resource(kube.Namespaces), name, func(namespace *corev1.Namespace) (bool, error) {
		if namespace == nil || namespace.DeletionTimestamp == nil {
			return true, nil
		}
		holds = nil
		for _, condition := range namespace.Status.Conditions {
			if condition.Status == corev1.ConditionTrue {
				holds = append(holds, condition.Message)
			}
		}
		isOfARun := namespace.Labels[Label] != "" || slices.Contains(r.inventory.Namespaces, name)
		if !r.Cluster.Existing && isOfARun && isHeldByCustomFinalizer(namespace) {
			return false, r.Cluster.Client.StripFinalizersIn(ctx, name, isCustomFinalizer)
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("namespace %s is still being deleted (%w): %s", name, err, strings.Join(holds, "; "))
	}
	return nil
}

// isHeldByCustomFinalizer spares a search of the many namespaces that wait only for a claim's protection to end.
func isHeldByCustomFinalizer(namespace *corev1.Namespace) bool {
	for _, condition := range namespace.Status.Conditions {
		if condition.Type != corev1.NamespaceFinalizersRemaining || condition.Status != corev1.ConditionTrue {
			continue
		}
		// The message ends as in ": example.com/cleanup in 2 resource instances, orphan in 1 resource instances".
		_, list, _ := strings.Cut(condition.Message, ": ")
		for entry := range strings.SplitSeq(list, ", ") {
			if name, _, _ := strings.Cut(entry, " "); isCustomFinalizer(name) {
				return true
			}
		}
	}
	return false
}
