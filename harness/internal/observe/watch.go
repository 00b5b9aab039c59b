package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// lagLimit is how far an informer may fall behind the API server before its watch is taken for lost.
const lagLimit = 30 * time.Second

// watchLife outlasts any run. A watch on Events gets no bookmarks, so after minutes without one it could not be renewed.
const watchLife = 7 * 24 * time.Hour

// coreKinds are watched in every run, since a chart's pods can need or make them without the chart holding any.
func coreKinds() []schema.GroupKind {
	return []schema.GroupKind{
		{Kind: "Pod"}, {Kind: "Event"}, {Kind: "Secret"}, {Kind: "ConfigMap"}, {Kind: "ServiceAccount"},
		{Kind: "Service"}, {Kind: "PersistentVolumeClaim"}, {Group: "apps", Kind: "ReplicaSet"}, {Group: "batch", Kind: "Job"},
	}
}

type watchKey struct {
	kind      schema.GroupKind
	namespace string
}

// kindWatch is the informer of one kind in one namespace. The recorder's mutex guards its fields.
type kindWatch struct {
	watchKey
	// resource is nil until the cluster serves the kind.
	resource *kube.Resource
	// idle marks the watch of a cluster-scoped kind for any namespace but the first, whose watch covers it.
	idle   bool
	listed bool
	live   map[types.UID]uint64
	gone   map[types.UID]bool
}

func (w *kindWatch) note(uid types.UID, version uint64, deleted bool) {
	w.live[uid] = version
	if deleted {
		delete(w.live, uid)
		w.gone[uid] = true
	}
}

// FieldSelector leaves out the objects of a kind that tell nothing of a release.
func FieldSelector(kind schema.GroupKind) string {
	switch kind {
	case schema.GroupKind{Kind: "Event"}:
		return "type=Warning"
	case schema.GroupKind{Kind: "Secret"}:
		return "type!=helm.sh/release.v1" // Helm's own storage
	}
	return ""
}

func (r *Recorder) watch(ctx context.Context, kinds []schema.GroupKind) error {
	var added []*kindWatch
	r.mu.Lock()
	for _, kind := range kinds {
		for _, namespace := range r.scope.Namespaces {
			if key := (watchKey{kind, namespace}); r.watches[key] == nil {
				r.watches[key] = &kindWatch{watchKey: key, live: map[types.UID]uint64{}, gone: map[types.UID]bool{}}
				added = append(added, r.watches[key])
			}
		}
	}
	r.mu.Unlock()

	for _, w := range added {
		served, err := r.start(w)
		if err != nil {
			return err
		}
		if !served {
			r.workers.Go(func() { r.startOnceServed(w) })
		}
	}
	return r.await(ctx, "start", func() bool {
		return !slices.ContainsFunc(added, func(w *kindWatch) bool { return w.resource != nil && !w.listed && !w.idle })
	})
}

func (r *Recorder) startOnceServed(w *kindWatch) {
	// It fails only when the recorder stops.
	_ = wait.PollUntilContextCancel(r.ctx, 500*time.Millisecond, false, func(context.Context) (bool, error) {
		served, _ := r.start(w)
		return served, nil
	})
}

// start runs the informer, if the cluster serves its kind and it does not run yet.
func (r *Recorder) start(w *kindWatch) (served bool, err error) {
	resource, err := r.client.ResourceOf(w.kind)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.resource != nil {
		return true, nil
	}
	w.resource = &resource
	if !resource.Namespaced {
		if w.idle, w.namespace = w.namespace != r.scope.Namespaces[0], ""; w.idle {
			return true, nil
		}
	}
	deliver := func(object any, deleted bool) {
		if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = missed.Obj
		}
		if body, ok := object.(*unstructured.Unstructured); ok {
			r.see(w, body, deleted)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher:   r.source(w),
		ObjectType:      &unstructured.Unstructured{},
		MinWatchTimeout: watchLife,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { deliver(object, false) },
			UpdateFunc: func(_, object any) { deliver(object, false) },
			DeleteFunc: func(object any) { deliver(object, true) },
		},
	})
	r.workers.Go(func() { informer.RunWithContext(r.ctx) })
	return true, nil
}

// source notices a second list: an informer makes one when it cannot resume its watch, and has then missed writes.
func (r *Recorder) source(w *kindWatch) cache.ListerWatcher {
	objects := r.client.Dynamic.Resource(w.resource.GroupVersionResource).Namespace(w.namespace)
	return listThenWatch{&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector, options.Limit = FieldSelector(w.kind), 0
			list, err := objects.List(ctx, options)
			r.mu.Lock()
			defer r.mu.Unlock()
			// A change to a CRD ends every watch on its kind, which is the chart's doing.
			if w.listed && scheme.Scheme.IsGroupRegistered(w.kind.Group) {
				r.fault = cmp.Or(r.fault, fmt.Errorf("the watch on %s was lost, so the timeline has a gap", w.resource.Resource))
			}
			w.listed = w.listed || err == nil
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = FieldSelector(w.kind)
			watcher, err := objects.Watch(ctx, options)
			// The watch may resume with no gap, but an engine would report the outage as the chart's failure.
			if utilnet.IsConnectionRefused(err) {
				r.mu.Lock()
				defer r.mu.Unlock()
				r.fault = cmp.Or(r.fault, fmt.Errorf("the API server went down: %w", err))
			}
			return watcher, err
		},
	}}
}

// listThenWatch keeps the informer from streaming its list through a watch, where source would not see it.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// CatchUp returns once every write made before the call has been recorded, and the logs of ended and unready containers too.
func (r *Recorder) CatchUp(ctx context.Context) error {
	r.mu.Lock()
	watches := slices.Collect(maps.Values(r.watches))
	r.mu.Unlock()
	group, listing := errgroup.WithContext(ctx)
	for _, w := range watches {
		group.Go(func() error { return r.catchUp(listing, w) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.logs.settle(ctx)
	r.measureNodes(ctx)
	return nil
}

func (r *Recorder) catchUp(ctx context.Context, w *kindWatch) error {
	r.mu.Lock()
	started := w.resource != nil
	r.mu.Unlock()
	if !started {
		if served, err := r.start(w); !served {
			return err
		}
	}
	if w.idle {
		return nil
	}
	objects := r.client.Metadata.Resource(w.resource.GroupVersionResource).Namespace(w.namespace)
	list, err := objects.List(ctx, metav1.ListOptions{FieldSelector: FieldSelector(w.kind)})
	if err != nil {
		return kube.IgnoreNotFound(err) // its CRD has been deleted
	}
	stored := map[types.UID]uint64{}
	for _, item := range list.Items {
		stored[item.UID] = version(item.ResourceVersion)
	}
	return r.await(ctx, "catch up on "+w.resource.Resource, func() bool {
		for uid, want := range stored {
			if w.live[uid] < want && !w.gone[uid] {
				return false
			}
		}
		for uid, have := range w.live {
			if _, exists := stored[uid]; !exists && have <= version(list.ResourceVersion) {
				return false
			}
		}
		return true
	})
}

// await calls done with r.mu held. It looks at memory alone, so it can look often.
func (r *Recorder) await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, lagLimit, fmt.Errorf("the recorder did not %s within %s", what, lagLimit))
	defer cancel()
	err := wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return done(), nil
	})
	if err != nil {
		return context.Cause(ctx)
	}
	return nil
}

func version(resourceVersion string) uint64 {
	number, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return number
}
