package render

import (
	"context"
	"reflect"
	"slices"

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

// answers holds what lookup has found.
type answers map[query][]*unstructured.Unstructured

// lookups answers a chart's lookup calls, and notes the answers.
type lookups struct {
	objects []*unstructured.Unstructured
	answers answers
	probe   *probe
}

func (c Cluster) lookups(luck chance) *lookups {
	return &lookups{objects: c.Objects, answers: answers{}, probe: &probe{chance: luck}}
}

func (l *lookups) ask(q query) []*unstructured.Unstructured {
	if _, known := l.answers[q]; !known {
		l.answers[q] = q.in(l.objects)
	}
	return l.answers[q]
}

// lookup is the function of that name.
func (l *lookups) lookup(apiVersion, kind, namespace, name string) map[string]any {
	switch found := l.ask(query{apiVersion, kind, namespace, name}); {
	case len(found) == 0:
		return map[string]any{}
	case name != "":
		return found[0].DeepCopy().Object
	default:
		return listOf(found).UnstructuredContent()
	}
}

func listOf(objects []*unstructured.Unstructured) *unstructured.UnstructuredList {
	list := new(unstructured.UnstructuredList)
	for _, object := range objects {
		list.Items = append(list.Items, *object.DeepCopy())
	}
	return list
}

// names lists the objects that were asked for by name.
func (a answers) names() map[timeline.Ref]bool {
	names := map[timeline.Ref]bool{}
	for q := range a {
		names[timeline.NewRef(q.kind, q.name)] = q.name != ""
	}
	return names
}

func (a answers) holdIn(cluster Cluster) bool {
	for q, answer := range a {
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
	if answer, isOwn := k.lookups.probe.answer(k.query.kind, name); isOwn {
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
	return listOf(found), nil
}

// FailsAfterLookup reports whether the template that stops a rendering has called lookup by then, so that a real cluster might satisfy it.
func (r Renderer) FailsAfterLookup() bool {
	out := r.output(0)
	if out.err == nil || len(out.answers) == 0 {
		return false
	}
	// An earlier template may have left what it looked up in the values.
	return slices.ContainsFunc(out.runs, func(run *fileRun) bool { return run.Writes || run.Failure != nil && len(run.answers) > 0 })
}
