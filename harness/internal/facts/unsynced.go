package facts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Unsynced lists the fields in which an engine that compares finds an object out of sync, though the API server has stored it as sent.
// Old is the stored value, and New the one that the engine expects. Unknown fields are left to Issues.
func (p Prediction) Unsynced(o manifest.Object) []FieldChange {
	if p.Semantics.DiffsOnServer {
		return nil
	}
	server, w := p.Server(), apiserver.Write{Body: o.Body, Method: p.methodFor(o)}
	var state *apiserver.State
	var changes []apiserver.FieldChange
	server.UnlessCleared(o, "sync "+string(w.Method), func() bool {
		if state = server.Created(o); w.Method == apiserver.ClientSide && hasNull(o) {
			state = server.After(apiserver.Absent(o), w)
		}
		if len(state.Dropped) == 0 {
			changes = server.Unsynced(state, w)
		}
		return len(changes) == 0
	})
	if len(changes) == 0 {
		return nil
	}
	ignored := p.ignoredIn(o, state)
	return shownChanges(o, lists.Filter(changes, func(change apiserver.FieldChange) bool { return !slices.Contains(ignored, change.Path) }))
}

func hasNull(o manifest.Object) bool {
	for _, value := range o.Fields {
		if value == "null" {
			return true
		}
	}
	return false
}

// ignoredIn lists the paths that the engine leaves out, of an object as it is sent or as it is stored.
func (p Prediction) ignoredIn(o manifest.Object, state *apiserver.State) []string {
	if p.Semantics.Ignores == nil || state.Stored == nil {
		return p.Ignored(o)
	}
	live := manifest.Object{Ref: o.Ref, Body: state.Stored.DeepCopy(), Fields: manifest.FieldsOf(state.Stored.Object)}
	live.Body.SetNamespace(o.Body.GetNamespace())
	return slices.Concat(p.Ignored(o), p.Ignored(live))
}

// Overwritten lists the writes by which the cluster changes a field that the chart sets, and that the engine does not ignore.
func (p Prediction) Overwritten(o manifest.Object) []ControllerWrite {
	return lists.Filter(p.controllerWrites(o, o), func(w ControllerWrite) bool {
		isCompared := w.Field == "rules" || o.Fields[w.Field] != "" && o.Fields[w.Field] != "null"
		return w.contested && isCompared && !p.ignoresWrite(o, w)
	})
}

func (p Prediction) ignoresWrite(o manifest.Object, w ControllerWrite) bool {
	if p.Semantics.Ignores == nil {
		return false
	}
	state := p.Server().Amended(p.Server().Created(o), apiserver.Amendment{Patch: w.Patch})
	return p.Semantics.IgnoresManager(o, p.Namespace, w.Manager) ||
		slices.ContainsFunc(p.ignoredIn(o, state), func(path string) bool { return manifest.IsWithin(path, w.Field) })
}

// Unsynced is the same for an object that was observed, as far as its live form is known.
func (e Step) Unsynced(o manifest.Object) []FieldChange {
	live := e.Stored[o.Ref]
	if live == nil || o.Body == nil {
		return nil
	}
	w := apiserver.Write{Body: o.Body, Method: apiserver.ServerSide}
	if _, isFromClient := live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; isFromClient {
		w.Method = apiserver.ClientSide
	}
	return shownChanges(o, e.Server().Unsynced(apiserver.StateOf(live), w))
}
