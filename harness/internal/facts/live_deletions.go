package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The holds of Helm's storage.
const (
	// StoredAPIRemoved is a stored manifest with an API that the cluster no longer serves. The message is that API, as APIOf gives it.
	StoredAPIRemoved HoldKind = "stored-api-removed"
	// RecordLost is a release whose workloads run, and of which Helm's storage has nothing.
	RecordLost HoldKind = "record-lost"
)

// StoredUnserved lists the objects of a live release's stored manifest that have such an API.
func (e Step) StoredUnserved() manifest.Manifest {
	if _, held := e.Record.Held(StoredAPIRemoved); !held {
		return nil
	}
	return lists.Filter(e.Ordinary(), func(o manifest.Object) bool {
		return slices.Contains(e.Record.Holds, Hold{StoredAPIRemoved, APIOf(o)})
	})
}

// APIOf is an object's API as .Capabilities lists it.
func APIOf(o manifest.Object) string { return o.Body.GetAPIVersion() + "/" + o.Body.GetKind() }

// Vanished lists the objects that a live release has deployed, and that the cluster no longer has.
func (e Step) Vanished() []timeline.Ref {
	return once(e, "vanished", func() (gone []timeline.Ref) {
		if !e.IsInService() || !e.isApplied() {
			return nil
		}
		unserved := e.StoredUnserved().Refs()
		for _, problem := range e.HealthProblems() {
			ref := problem.Object
			if _, exists := e.liveIndex().objects[ref]; !exists && e.BrokeLater(ref) && !slices.Contains(unserved, ref) {
				gone = append(gone, ref)
			}
		}
		return gone
	})
}

// Deletion is an object that has been deleted, and is still there.
type Deletion struct {
	state.Object
	// Seconds is when it should have gone.
	Seconds float64
	// Remaining is what the controller says is left in a namespace.
	Remaining []string
}

func (e Step) deletions() (all []Deletion) {
	for _, object := range e.Live {
		if body := e.Stored[object.Ref]; object.Terminating && body != nil && e.IsInService() {
			all = append(all, Deletion{Object: object, Seconds: e.secondOf(body.GetDeletionTimestamp().Time)})
		}
	}
	return all
}

// TerminatingNamespaces lists those of a live release.
func (e Step) TerminatingNamespaces() (found []Deletion) {
	for _, deletion := range e.deletions() {
		namespace, isNamespace := storedAs[corev1.Namespace](e, deletion.Ref, "Namespace")
		_, wasRendered := e.Previous.Find(deletion.Ref)
		if _, isRendered := e.Rendered(deletion.Ref); !isNamespace || wasRendered && !isRendered {
			continue
		}
		for _, condition := range namespace.Status.Conditions {
			if condition.Status == corev1.ConditionTrue {
				deletion.Remaining = append(deletion.Remaining, strings.TrimSpace(condition.Message))
			}
		}
		found = append(found, deletion)
	}
	return found
}

// HeldDeletions lists the ordinary objects of a live release, what its pods need, and its workloads' pods, whose deletion is overdue.
func (e Step) HeldDeletions() []Deletion {
	return lists.Filter(e.deletions(), func(d Deletion) bool {
		const overdue = 30
		if d.Pod != nil && d.Owner != "" {
			// A Deployment does not wait for its old pods, unless it recreates them.
			return e.Now-d.Seconds > overdue && e.liveIndex().objects[d.Owner].Workload.LacksPods()
		}
		rendered, inChart := e.Rendered(d.Ref)
		isOwn := inChart && e.Order.IsOrdinary(rendered) && !manifest.RunsToEnd(d.Ref) && d.Ref.Kind() != "Namespace"
		return isOwn || len(e.PodsUsing(d.Ref)) > 0
	})
}

// PodsUsing lists the living pods that need an object.
func (e Step) PodsUsing(ref timeline.Ref) state.Snapshot {
	return lists.Filter(e.Live.LivePods(), func(pod state.Object) bool { return slices.Contains(pod.Pod.Needs, ref) })
}
