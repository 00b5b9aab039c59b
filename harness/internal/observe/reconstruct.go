package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Listing is a release that nobody has watched, as lists of the API show it.
type Listing struct {
	// Objects are the release's own, with all that they control and need.
	Objects []*unstructured.Unstructured
	// Neighbours are others' objects, which the release's pods may dial or wait for. They get no events.
	Neighbours []*unstructured.Unstructured
	// Warnings are Events about any object. Gone lists the release's objects that have been deleted, whose warnings count too.
	Warnings []*unstructured.Unstructured
	Gone     []manifest.Identity
	Logs     map[string]string
	// Listed reports whether a core kind could be listed, so that an object which is not among Objects does not exist.
	Listed func(kind, namespace string) bool
	Names  *manifest.Names
	// Began is when the engine's latest attempt did. It is second zero of the timeline.
	Began, Now time.Time
}

// Reconstruct gives the view that a recorder would have, in as far as statuses, time stamps and unexpired Events tell it.
// It has no Changed or Deleted event.
func Reconstruct(listing Listing) (View, error) {
	r := &reconstruction{Listing: listing, byUID: map[types.UID]*listed{}, byRef: map[timeline.Ref]*listed{}, own: map[manifest.Identity]*listed{}}
	for i, body := range slices.Concat(listing.Objects, listing.Neighbours) {
		seen, relevant, err := observeState(body, listing.Names)
		if err != nil {
			return View{}, err
		}
		if relevant {
			object := &listed{observation: seen, body: body, neighbour: i >= len(listing.Objects)}
			r.all, r.byUID[seen.uid], r.byRef[seen.object.Ref] = append(r.all, object), object, object
			if !object.neighbour {
				r.own[manifest.IdentityOf(body)] = object
			}
		}
	}
	r.link()
	own := slices.DeleteFunc(slices.Clone(r.all), func(object *listed) bool { return object.neighbour })
	for _, object := range own {
		if err := r.history(object); err != nil {
			return View{}, err
		}
	}
	if err := r.warnings(); err != nil {
		return View{}, err
	}
	for _, object := range own {
		r.infer(object)
	}
	return r.finish(), nil
}

type listed struct {
	observation
	body      *unstructured.Unstructured
	neighbour bool
	// depth counts its controllers.
	depth int
	// pod is set for one of the release's own.
	pod *corev1.Pod
}

// isLink holds for a ReplicaSet that only links pods to their Deployment.
func (l *listed) isLink() bool { return l.object.Ref.Kind() == "ReplicaSet" && l.object.Owner != "" }

type reconstruction struct {
	Listing
	all   []*listed
	byUID map[types.UID]*listed
	byRef map[timeline.Ref]*listed
	own   map[manifest.Identity]*listed
	view  View
}

// link gives each object the owner at the top of its chain, and puts owners before what they own.
func (r *reconstruction) link() {
	const longestChain = 10 // owner references may form a cycle
	for _, object := range r.all {
		for above := r.byUID[object.controller]; object.controller != "" && above != nil && object.depth < longestChain; above = r.byUID[above.controller] {
			object.object.Owner = above.object.Subject()
			if object.depth++; above.controller == "" {
				break
			}
		}
	}
	slices.SortStableFunc(r.all, func(a, b *listed) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.object.Ref, b.object.Ref))
	})
}

// emit puts an event in this step, or among the earlier ones.
func (r *reconstruction) emit(about state.Object, at time.Time, event timeline.Event) {
	r.emitLasting(about, at, at, event)
}

// emitLasting is for what began at one moment, and still held at another.
func (r *reconstruction) emitLasting(about state.Object, from, until time.Time, event timeline.Event) {
	event.Object, event.Owner, event.Hook = about.Ref, about.Owner, about.Hook
	event.Seconds = from.Sub(r.Began).Seconds()
	if until.Before(r.Began) {
		r.view.Earlier = append(r.view.Earlier, event)
	} else {
		r.view.Events = append(r.view.Events, event)
	}
}

func (r *reconstruction) warnings() error {
	for _, body := range r.Warnings {
		uid, _, _ := unstructured.NestedString(body.Object, "involvedObject", "uid")
		object := r.byUID[types.UID(uid)]
		about, gone := r.goneObject(body)
		if object == nil && !gone || object != nil && object.neighbour {
			continue
		}
		warning, err := kube.As[corev1.Event](body)
		if err != nil {
			return fmt.Errorf("reading Event/%s: %w", body.GetName(), err)
		}
		first := cmp.Or(warning.FirstTimestamp.Time, warning.EventTime.Time, warning.CreationTimestamp.Time)
		last := cmp.Or(warning.LastTimestamp.Time, first)
		if warning.Series != nil {
			last = warning.Series.LastObservedTime.Time
		}
		switch {
		case object != nil && warning.Reason == "FailedMount" && hasStarted(object.object.Pod):
			continue // it has been overcome
		case object != nil:
			about = object.object
		case first.Before(r.Began):
			continue
		}
		r.emitLasting(about, first, last, timeline.Event{
			Verb: timeline.Warned, Container: containerIn(warning.InvolvedObject), Reason: warning.Reason, Message: warning.Message,
		})
	}
	return nil
}

func hasStarted(pod *state.Pod) bool {
	return pod != nil && slices.ContainsFunc(pod.Containers, state.Container.HasStarted)
}

// goneObject recognises by name what an Event is about: one of Gone, or a pod that a Job or a ReplicaSet of the release has had.
func (r *reconstruction) goneObject(event *unstructured.Unstructured) (state.Object, bool) {
	const suffixLength = len("-x7k2p")
	about, _, _ := unstructured.NestedStringMap(event.Object, "involvedObject")
	id := referred(about["apiVersion"], about["kind"], about["namespace"], about["name"])
	if slices.Contains(r.Gone, id) {
		return state.Object{Ref: r.Names.Ref(id)}, true
	}
	if reason, _, _ := unstructured.NestedString(event.Object, "reason"); reason == facts.EvictedReason {
		// These delete a pod that has failed, and a StatefulSet's next has the same name.
		name := id.Name[:max(0, strings.LastIndex(id.Name, "-"))]
		for _, kind := range []string{"StatefulSet", "DaemonSet"} {
			if own := r.own[referred("apps/v1", kind, id.Namespace, name)]; own != nil {
				return state.Object{Ref: r.Names.Ref(id), Owner: own.object.Subject()}, true
			}
		}
	}
	if about["kind"] != "Pod" || len(id.Name) <= suffixLength {
		return state.Object{}, false
	}
	name := id.Name[:len(id.Name)-suffixLength]
	for _, maker := range []manifest.Identity{referred("batch/v1", "Job", id.Namespace, name), referred("apps/v1", "ReplicaSet", id.Namespace, name)} {
		if own := r.own[maker]; own != nil {
			return state.Object{Ref: r.Names.Ref(id), Owner: own.object.Subject()}, true
		}
		if slices.Contains(r.Gone, maker) {
			return state.Object{Ref: r.Names.Ref(id), Owner: r.Names.Ref(maker)}, true
		}
	}
	return state.Object{}, false
}

func (r *reconstruction) finish() View {
	view := r.view
	view.Now, view.Fields = r.Now.Sub(r.Began).Seconds(), map[timeline.Ref]manifest.Fields{}
	for _, object := range r.all {
		if object.neighbour {
			// What a neighbour waits for is not this release's wait.
			object.object.Awaits, object.object.Finalizers = "", nil
		}
		if !object.neighbour && object.controller == "" {
			view.Fields[object.object.Ref] = manifest.FieldsOf(object.body.Object)
		}
		if !object.isLink() {
			view.Live = append(view.Live, object.object)
		}
	}
	slices.SortFunc(view.Live, func(a, b state.Object) int { return cmp.Compare(a.Ref, b.Ref) })
	for _, events := range []timeline.Timeline{view.Earlier, view.Events} {
		slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	}
	return view
}
