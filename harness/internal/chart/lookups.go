package chart

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/timeline"
)

// lookups is an empty cluster that notes which objects a chart's lookup calls ask for.
type lookups map[timeline.Ref]bool

func (l lookups) GetClientFor(_, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return emptyKind{kind: kind, asked: l}, false, nil
}

// emptyKind has the two methods that lookup calls on a kind with no namespaces.
type emptyKind struct {
	dynamic.NamespaceableResourceInterface
	kind  string
	asked lookups
}

func (k emptyKind) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	k.asked[timeline.NewRef(k.kind, name)] = true
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (emptyKind) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}
