package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/util/workqueue"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	pageSize = 1000
	// fewNamespaces is how many listAtOnce lists one by one. For more, one list across the cluster is tried first.
	fewNamespaces = 3
	// atOnce bounds the requests that are under way together.
	atOnce = 16
)

// listing is the answer to a query. A kind that the cluster does not serve has no objects, and that is no gap.
type listing struct {
	objects       []*unstructured.Unstructured
	gaps          []gap
	clusterScoped bool
	unserved      bool
}

// query asks for the objects of a kind.
type query struct {
	kind    schema.GroupKind
	options metav1.ListOptions
	// namespaces are those that matter. With everywhere, the others do too, but may be done without.
	namespaces []string
	everywhere bool
}

// listAtOnce is list for one who has asked for the whole cluster. Its requests do not grow with the namespaces.
func (q query) listAtOnce(ctx context.Context, client *kube.Client) listing {
	if q.everywhere || len(q.namespaces) <= fewNamespaces {
		return q.list(ctx, client)
	}
	all := query{kind: q.kind, options: q.options, everywhere: true}.list(ctx, client)
	if len(all.gaps) > 0 {
		return q.list(ctx, client)
	}
	all.objects = slices.DeleteFunc(all.objects, func(o *unstructured.Unstructured) bool {
		return !all.clusterScoped && !slices.Contains(q.namespaces, o.GetNamespace())
	})
	return all
}

// list asks for nothing outside the query's namespaces, unless it is for everywhere.
func (q query) list(ctx context.Context, client *kube.Client) (found listing) {
	resource, err := client.ResourceOf(q.kind)
	if meta.IsNoMatchError(err) {
		return listing{unserved: true}
	}
	if err != nil {
		return listing{gaps: []gap{q.gap(strings.ToLower(q.kind.String()), "", "in this cluster", err)}}
	}
	name := resource.GroupResource().String()
	if found.clusterScoped = !resource.Namespaced; found.clusterScoped || q.everywhere {
		if found.objects, err = q.in(ctx, client, resource, ""); err == nil {
			return found
		}
		found.gaps = []gap{q.gap(name, "", "across the cluster", err)}
		if found.clusterScoped {
			return found
		}
	}
	for _, namespace := range q.namespaces {
		objects, err := q.in(ctx, client, resource, namespace)
		if found.objects = append(found.objects, objects...); err != nil {
			found.gaps = append(found.gaps, q.gap(name, namespace, "in namespace "+namespace, err))
		}
	}
	return found
}

// gap leaves out the API server's sentence about a refusal, which only repeats the request and names the user.
func (q query) gap(resource, namespace, where string, err error) gap {
	reason := err.Error()
	if apierrors.IsForbidden(err) {
		reason = "forbidden"
	}
	return gap{Kind: q.kind.String(), Namespace: namespace, What: fmt.Sprintf("%s %s (%s)", resource, where, reason)}
}

func (q query) in(ctx context.Context, client *kube.Client, resource kube.Resource, namespace string) ([]*unstructured.Unstructured, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		// A cluster's CRDs take many megabytes, and no rule reads a live one's schema.
		if q.kind == crdKind {
			return client.Metadata.Resource(resource.GroupVersionResource).List(ctx, options)
		}
		return client.Dynamic.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
	})
	pages.PageSize = pageSize
	var objects []*unstructured.Unstructured
	err := pages.EachListItem(ctx, q.options, func(item runtime.Object) error {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
		object := &unstructured.Unstructured{Object: fields}
		object.SetGroupVersionKind(resource.GroupVersion().WithKind(q.kind.Kind))
		objects = append(objects, object)
		return err
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// each calls do for every item, a few side by side, and gives the results in order.
func each[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	workqueue.ParallelizeUntil(context.Background(), atOnce, len(items), func(i int) { results[i] = do(items[i]) })
	return results
}
