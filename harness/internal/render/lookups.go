package render

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/timeline"
)

// query is the arguments of one call of lookup. With no name, it asks for a list.
type query struct{ apiVersion, kind, namespace, name string }

func (q query) in(objects []*unstructured.Unstructured) (found []*unstructured.Unstructured) {
	for _, o := range objects {
		if o.GetKind() == q.kind && o.GetAPIVersion() == q.apiVersion && (q.name == "" || o.GetName() == q.name) &&
			(q.namespace == "" || o.GetNamespace() == "" || o.GetNamespace() == q.namespace) {
			found = append(found, o)
		}
	}
	return found
}

// lookups answers a chart's lookup calls in one rendering, and notes the answers.
type lookups struct {
	objects []*unstructured.Unstructured
	answers map[query][]*unstructured.Unstructured
	probe   *probe
}

func (c Cluster) lookups(luck chance) *lookups {
	return &lookups{objects: c.Objects, answers: map[query][]*unstructured.Unstructured{}, probe: &probe{chance: luck}}
}

func (l *lookups) ask(q query) []*unstructured.Unstructured {
	running := l.probe.trace.current()
	running.looksUp, running.varies = true, true
	if _, known := l.answers[q]; !known {
		l.answers[q] = q.in(l.objects)
	}
	return l.answers[q]
}

// names lists the objects that were asked for by name.
func (l *lookups) names() map[timeline.Ref]bool {
	names := map[timeline.Ref]bool{}
	for q := range l.answers {
		names[timeline.NewRef(q.kind, q.name)] = q.name != ""
	}
	return names
}

func (l *lookups) findSameIn(cluster Cluster) bool {
	for q, answer := range l.answers {
		if !reflect.DeepEqual(answer, q.in(cluster.Objects)) {
			return false
		}
	}
	return true
}

func (l *lookups) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return kindClient{lookups: l, query: query{apiVersion: apiVersion, kind: kind}}, true, nil
}

// kindClient has the three methods that lookup calls.
type kindClient struct {
	dynamic.NamespaceableResourceInterface
	lookups *lookups
	query   query
}

func (k kindClient) Namespace(namespace string) dynamic.ResourceInterface {
	k.query.namespace = namespace
	return k
}

func (k kindClient) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	if answer, isOwn := k.lookups.probe.answer(k.query.kind, k.query.namespace, name); isOwn {
		return &unstructured.Unstructured{Object: answer}, nil
	}
	k.query.name = name
	if found := k.lookups.ask(k.query); len(found) > 0 {
		return found[0].DeepCopy(), nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (k kindClient) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found := k.lookups.ask(k.query)
	if len(found) == 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
	}
	list := new(unstructured.UnstructuredList)
	for _, object := range found {
		list.Items = append(list.Items, *object.DeepCopy())
	}
	return list, nil
}

// FailsAfterLookup reports whether the template that stops a rendering has called lookup by then, so that a real cluster might satisfy it.
func (r Renderer) FailsAfterLookup() bool {
	if failed := r.output(0); failed.err == nil || len(failed.lookups.answers) == 0 {
		return false
	}
	again := r.execute(traced(r.Cluster.Cache.instrumented), chance{})
	t := again.trace()
	// An earlier template may have left what it looked up in the values.
	return len(t.running) > 0 && t.current().looksUp || again.changedValues || t.changedScope
}
