package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// readNamespaces adds the namespaces that are terminating. One that may not be read is no gap: its release would soon lack its objects.
func (r *reader) readNamespaces(ctx context.Context) {
	s := r.snapshot
	var used []string
	for _, found := range s.Releases {
		if !found.Record.Remote {
			used = including(used, found.namespaces()...)
		}
	}
	for _, namespace := range r.terminating(ctx, used) {
		switch name := namespace.GetName(); {
		case name == r.Namespace && len(s.Releases) == 0:
			s.Releases = append(s.Releases, lostRelease(cmp.Or(r.Name, name), namespace))
		case !slices.Contains(used, name):
			s.Notes = append(s.Notes, fmt.Sprintf("Namespace %s is terminating. Helm's record of any release in it has been deleted.", name))
			continue
		}
		isListed := func(o *unstructured.Unstructured) bool {
			return manifest.IdentityOf(o) == manifest.IdentityOf(namespace)
		}
		s.Objects = append(slices.DeleteFunc(s.Objects, isListed), namespace)
		s.ClusterScoped = including(s.ClusterScoped, namespaceKind.String())
	}
}

// terminating gets namespaces one by one, which a RoleBinding in each allows, unless the whole cluster was asked for.
func (r *reader) terminating(ctx context.Context, used []string) []*unstructured.Unstructured {
	var found []*unstructured.Unstructured
	if r.Namespace == "" {
		found = query{kind: namespaceKind, everywhere: true}.list(ctx, r.client).objects
	} else {
		namespaces := r.client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
		found = each(including([]string{r.Namespace}, used...), func(name string) *unstructured.Unstructured {
			namespace, _ := namespaces.Get(ctx, name, metav1.GetOptions{})
			return namespace
		})
	}
	return lists.Filter(found, func(o *unstructured.Unstructured) bool { return o != nil && o.GetDeletionTimestamp() != nil })
}

// lostRelease stands for one whose record has gone with its namespace.
func lostRelease(name string, namespace *unstructured.Unstructured) *Release {
	deleted := namespace.GetDeletionTimestamp().Time
	return &Release{
		Engine: engine.Helm, Name: name, Namespace: namespace.GetName(), Action: result.Install, Began: deleted, Changed: deleted,
		Record: facts.Record{Object: timeline.NewRef("Release", name), Namespace: namespace.GetName(), Unclaimed: true, Partial: true},
	}
}
