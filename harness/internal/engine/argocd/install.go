package argocd

import (
	"context"
	"crypto/rand"
	_ "embed" // for autoscalerHealth
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The workloads of upstream's core install that a sync needs.
const (
	controller = "argocd-application-controller"
	repoServer = "argocd-repo-server"
	redis      = "argocd-redis"
)

// defaultProject is what Argo CD's API server would create, if it ran.
const defaultProject = `
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
`

// installation is the Argo CD that seatrial puts in a cluster.
type installation struct {
	parts
	cluster engine.ClusterInfo
	pods    kube.Components
	// instance is empty for the default release.
	instance string
}

func (a *installation) install(ctx context.Context) error {
	group, loading := errgroup.WithContext(ctx)
	group.Go(func() error { return a.cluster.Load(loading, a.argo) })
	group.Go(func() error { return a.cluster.Load(loading, a.redis) })
	var workloads []runtime.Object
	group.Go(func() (err error) {
		workloads, err = a.applySupport(loading)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if err := a.cluster.Client.Apply(ctx, a.pods.Namespace, workloads...); err != nil {
		return err
	}
	return a.pods.Await(ctx)
}

// applySupport applies all but the workloads, which it returns ready to apply.
func (a *installation) applySupport(ctx context.Context) (workloads []runtime.Object, err error) {
	support := a.cluster.BaseObjects(a.pods.Namespace)
	for _, object := range a.upstream {
		switch kind, name := object.Ref.Kind(), object.Ref.Name(); {
		case strings.Contains(name, "applicationset"), kind == "NetworkPolicy":
		case kind == "CustomResourceDefinition":
			if err := a.applyCRD(ctx, object.Body.DeepCopy()); err != nil {
				return nil, fmt.Errorf("applying %s: %w", object.Ref, err)
			}
		case kind == "ClusterRoleBinding":
			support = append(support, a.ownBinding(object.Body.DeepCopy()))
		case kind == "ConfigMap" && name == "argocd-cm" && since(idOf(a.version), judgesMetrics) && !a.cluster.Existing:
			settings, err := withAutoscalerHealth(object.Body)
			if err != nil {
				return nil, fmt.Errorf("%s of Argo CD's manifest: %w", object.Ref, err)
			}
			support = append(support, settings)
		case kind == "Deployment", kind == "StatefulSet":
			workload, err := a.fit(object)
			if err != nil {
				return nil, fmt.Errorf("%s of Argo CD's manifest: %w", object.Ref, err)
			}
			workloads = append(workloads, workload)
		default:
			support = append(support, object.Body)
		}
	}
	if err := a.cluster.Client.Apply(ctx, a.pods.Namespace, support...); err != nil {
		return nil, err
	}
	// Upstream makes this in an init container, with a program that the assembled image lacks.
	password := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: redis}, StringData: map[string]string{"auth": rand.Text()}}
	if _, err := a.cluster.Client.Typed.CoreV1().Secrets(a.pods.Namespace).Create(ctx, password, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	project, err := manifest.Parse(defaultProject, "")
	if err != nil {
		return nil, err
	}
	// Its CRD takes a moment to be served.
	return workloads, kube.Retry(ctx, time.Minute, func(ctx context.Context) error { return a.cluster.Client.Apply(ctx, a.pods.Namespace, project[0].Body) })
}

//go:embed autoscaler.lua
var autoscalerHealth string

// withAutoscalerHealth keeps Argo CD from calling every autoscaler Degraded, only because seatrial's cluster has no metrics API.
func withAutoscalerHealth(upstream *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	const setting = "resource.customizations.%s.autoscaling_HorizontalPodAutoscaler"
	settings := upstream.DeepCopy()
	return settings, errors.Join(
		unstructured.SetNestedField(settings.Object, autoscalerHealth, "data", fmt.Sprintf(setting, "health")),
		unstructured.SetNestedField(settings.Object, "true", "data", fmt.Sprintf(setting, "useOpenLibs")),
	)
}

func (a *installation) fit(upstream manifest.Object) (*unstructured.Unstructured, error) {
	pod := new(corev1.PodTemplateSpec)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(upstream.Mapping("spec", "template"), pod); err != nil {
		return nil, err
	}
	if len(pod.Spec.Containers) == 0 {
		return nil, errors.New("it has no container")
	}
	// They serve only config management plugins and the Redis password.
	pod.Spec.InitContainers = nil
	container := &pod.Spec.Containers[0]
	container.Image = a.argo.Ref
	if upstream.Ref.Name() == redis {
		container.Image = a.redis.Ref
	}
	engine.SetEnv(container, corev1.EnvVar{Name: "ARGOCD_GPG_ENABLED", Value: "false"})
	// Each connection would else wait for a TXT query that leaves the cluster.
	engine.SetEnv(container, corev1.EnvVar{Name: "GRPC_ENABLE_TXT_SERVICE_CONFIG", Value: "false"})
	if upstream.Ref.Name() == controller && since(idOf(a.version), outrunsHooks) {
		// Its cache would lag by up to 100 ms, in which it takes a delete hook that it has just created for done.
		engine.SetEnv(container, corev1.EnvVar{Name: "ARGOCD_CLUSTER_CACHE_BATCH_EVENTS_PROCESSING", Value: "false"})
	}
	a.cluster.ConfigurePod(pod, a.pods.Build)

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return nil, err
	}
	workload := upstream.Body.DeepCopy()
	return workload, errors.Join(
		unstructured.SetNestedMap(workload.Object, fields, "spec", "template"),
		unstructured.SetNestedField(workload.Object, int64(1), "spec", "replicas"),
	)
}

func redisImage(upstream manifest.Manifest) (string, error) {
	deployment, _ := upstream.Find(timeline.NewRef("Deployment", redis))
	if pod := deployment.PodSpec(); pod != nil && len(pod.Containers) > 0 {
		return pod.Containers[0].Image, nil
	}
	return "", fmt.Errorf("there is no Deployment %s with a container in Argo CD's manifest", redis)
}
