package compare

import (
	"context"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// reference is a field of a pod's spec whose object admission looks up.
type reference struct {
	field, apiVersion, kind string
	content                 map[string]any
}

var references = []reference{
	{"serviceAccountName", "v1", "ServiceAccount", nil},
	{"serviceAccount", "v1", "ServiceAccount", nil},
	{"priorityClassName", "scheduling.k8s.io/v1", "PriorityClass", nil},
	{"runtimeClassName", "node.k8s.io/v1", "RuntimeClass", map[string]any{"handler": "none"}},
}

// supply creates what a pod names, so that the cluster does not refuse it for what the cluster lacks.
func (c *cluster) supply(ctx context.Context, pod *unstructured.Unstructured) error {
	for _, r := range references {
		name, _ := mappingAt(pod, "spec")[r.field].(string)
		isReserved := r.kind == "PriorityClass" && strings.HasPrefix(name, "system-")
		if isReserved || len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		once, _ := c.supplies.LoadOrStore(r.kind+"/"+name, sync.OnceValue(func() error { return c.supplyOne(ctx, r, name) }))
		if err := once.(func() error)(); err != nil {
			return err
		}
	}
	return nil
}

// supplyOne returns once admission, which reads from a cache, has seen the object.
func (c *cluster) supplyOne(ctx context.Context, r reference, name string) error {
	if err := c.create(ctx, object(r.apiVersion, r.kind, name, r.content)); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	pod := object("v1", "Pod", "probe", map[string]any{
		"spec": map[string]any{r.field: name, "containers": []any{map[string]any{"name": "main", "image": "none"}}},
	})
	return kube.Retry(ctx, time.Minute, func(ctx context.Context) error {
		_, err := c.in(pod).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	})
}
