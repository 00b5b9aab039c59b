package facts

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// HandEdit is a scenario's patch, scale or deletion of an object.
type HandEdit struct {
	Object timeline.Ref
	// Patch is nil for a deletion.
	Patch   json.RawMessage
	Manager string
}

// sending is one step's write of an object.
type sending struct {
	step   *Prediction
	object manifest.Object
	method apiserver.Method
	// edits are made after it, and before the next.
	edits []HandEdit
}

// writes lists the sendings of one object since it was created. The last is that of the step in question.
type writes []sending

// writesOf follows an object back through the steps. It does not yet ask the server.
func (p *Prediction) writesOf(o manifest.Object) writes {
	found := writes{{step: p, object: o, method: p.methodFor(o)}}
	var edits []HandEdit
	for step := p; step.Before != nil && step.finds(o.Ref); step = step.Before {
		own := lists.Filter(step.HandEdits, func(edit HandEdit) bool { return manifest.Short(edit.Object) == manifest.Short(o.Ref) })
		if slices.ContainsFunc(own, func(edit HandEdit) bool { return edit.Patch == nil }) {
			break
		}
		edits = slices.Concat(own, edits)
		if earlier, isWritten := lists.First(step.Before.Forms(o.Ref), step.Before.overwrites); isWritten {
			found, edits = append(found, sending{step.Before, earlier, step.Before.methodFor(earlier), edits}), nil
		}
	}
	// Helm takes an object that it adopts to have been sent as it is now.
	if len(found) == 1 && p.Stored[o.Ref] != nil {
		found = append(found, found[0])
	}
	slices.Reverse(found)
	return found
}

func (p *Prediction) finds(ref timeline.Ref) bool {
	_, stands := p.Standing()[ref]
	return stands && p.Redeploys()
}

// overwrites reports whether the step makes an object so, whether or not it exists. A hook is never written over.
func (p *Prediction) overwrites(o manifest.Object) bool {
	return !p.Order.IsHook(o) && p.sends(o) && (!o.FromCRDs || p.overwritesCRDs() || !p.finds(o.Ref))
}

func (p *Prediction) methodFor(o manifest.Object) apiserver.Method {
	switch {
	case p.AppliesOnServer(o):
		return apiserver.ServerSide
	case p.sendsWhole(o), o.FromCRDs && p.Semantics.StoresRelease:
		return apiserver.Whole
	case p.Semantics.StoresRelease:
		return apiserver.ThreeWay
	}
	return apiserver.ClientSide
}

func (ws writes) last() sending { return ws[len(ws)-1] }

// hasOneWriter holds if one engine has made every write in one way, and nobody else sets a field that the last one sends.
func (ws writes) hasOneWriter() bool {
	last := ws.last()
	return last.step.Stored[last.object.Ref] == nil && !slices.ContainsFunc(ws[:len(ws)-1], func(s sending) bool {
		isOther := s.step.Semantics.Manager != last.step.Semantics.Manager || s.method != last.method || len(s.edits) > 0
		return isOther || slices.ContainsFunc(s.step.controllerWrites(s.object, last.object), func(w ControllerWrite) bool { return w.contested })
	})
}

// changesOnly reports whether every path that the last write changes passes the test.
func (ws writes) changesOnly(test func(path string) bool) bool {
	old, next := ws[len(ws)-2].object, ws.last().object
	return old.Body == next.Body || !slices.ContainsFunc(old.Fields.Differences(next.Fields), func(path string) bool { return !test(path) })
}

// isFreeMetadata holds for the labels and annotations of an object, or of a workload's pods, to which the API server gives no meaning in an update.
func isFreeMetadata(o manifest.Object, path string) bool {
	if manifest.IsWorkload(o.Ref) && !IsCustom(o) {
		path = strings.TrimPrefix(path, PodTemplate)
	}
	return strings.HasPrefix(path, "metadata.labels.") || strings.HasPrefix(path, "metadata.") && !strings.Contains(path, "kubernetes.io/")
}

// isMapEntry holds for an entry of labels, annotations or data, at any depth. Every way of writing merges those alike.
func isMapEntry(path string) bool {
	return strings.Contains(path, "metadata.labels.") || strings.Contains(path, "metadata.annotations.") || strings.HasPrefix(path, "data.")
}

// replay takes the writes of one object through the API server's code. Those that are equal share their answers, across engines too.
type replay struct {
	writes
	// alone stands for hasOneWriter, so that the manager's name cannot matter.
	alone bool
	// tracksManagers is set where it matters who owns a field. To work that out is costly.
	tracksManagers bool
	// guesses lets controllers write what only a cluster can tell.
	guesses bool
}

func (ws writes) replay() replay {
	r := replay{writes: ws, alone: ws.hasOneWriter(), guesses: true}
	if r.alone && len(ws) == 2 && ws.last().method != apiserver.Whole && ws.changesOnly(isMapEntry) {
		r.writes = slices.Clone(ws)
		r.writes[0].method, r.writes[1].method = apiserver.ThreeWay, apiserver.ThreeWay
	}
	r.tracksManagers = r.last().method == apiserver.ServerSide
	return r
}

// request is the sending at an index, as the API server gets it.
func (r replay) request(i int) apiserver.Write {
	s := r.writes[i]
	w := apiserver.Write{Body: s.object.Body, Namespace: s.step.Namespace, Method: s.method}
	switch {
	case !r.tracksManagers && s.method != apiserver.ServerSide:
	case r.alone:
		w.Manager, w.Force = "engine", true
	default:
		w.Manager, w.Force = s.step.Semantics.Manager, s.step.Semantics.ForcesConflicts
		if s.step.Semantics.StoresRelease && !s.object.FromCRDs {
			w.Body = managedByHelm(s.object)
		}
	}
	// Helm knows the earlier form only from its own storage.
	if s.method == apiserver.ThreeWay && i > 0 && (r.alone || r.writes[i-1].step.Semantics.StoresRelease) {
		w.Original = r.writes[i-1].object.Body
	}
	return w
}

// managedByHelm is the body with the label that Helm sets whatever the chart says.
func managedByHelm(o manifest.Object) *unstructured.Unstructured {
	const label = "app.kubernetes.io/managed-by"
	if written := o.Text("metadata", "labels", label); written == "" || written == "Helm" {
		return o.Body
	}
	body := o.Body.DeepCopy()
	_ = unstructured.SetNestedField(body.Object, "Helm", "metadata", "labels", label) // the labels are a mapping
	return body
}

// before is the object as the sending at an index finds it.
func (r replay) before(i int) *apiserver.State {
	if i == 0 {
		return apiserver.Absent(r.writes[0].object)
	}
	var state *apiserver.State
	if s := r.writes[i]; s.step.Stored[s.object.Ref] != nil {
		state = apiserver.StateOf(s.step.Stored[s.object.Ref])
	} else {
		state = r.left(i - 1)
	}
	if s := r.writes[i]; s.method == apiserver.ServerSide && !r.alone {
		state = state.TakenOver(s.step.Semantics.Succeeds, s.step.Semantics.Manager)
	}
	return state
}

// left is the object once the sending at an index has been made, and others have written to it.
func (r replay) left(i int) *apiserver.State {
	state, s := r.after(i), r.writes[i]
	for _, w := range s.step.controllerWrites(s.object, r.last().object) {
		if w.Unless == "" || r.guesses {
			state = r.amended(state, s, w.Amendment)
		}
	}
	for _, edit := range s.edits {
		state = r.amended(state, s, apiserver.Amendment{Patch: string(edit.Patch), Manager: edit.Manager})
	}
	return state
}

func (r replay) amended(state *apiserver.State, s sending, a apiserver.Amendment) *apiserver.State {
	if !r.tracksManagers {
		a.Manager = ""
	}
	return s.step.Server().Amended(state, a)
}

// after is the object as the sending at an index leaves it. One that is refused is taken for granted, as if it had been created anew.
func (r replay) after(i int) *apiserver.State {
	s, w := r.writes[i], r.request(i)
	server := s.step.Server()
	state := server.After(r.before(i), w)
	if state.Stored == nil {
		return server.After(apiserver.Absent(s.object), w)
	}
	if s.method == apiserver.ServerSide && s.step.Semantics.SucceedsLastApplied {
		for _, manager := range state.LastAppliedBy() {
			state = server.After(state.TakenOver(manager, w.Manager), w)
		}
	}
	return state
}

// KeptPaths lists the fields that have left the chart in a foreseen update, and that would stay because one of the managers holds them.
func (c *Change) KeptPaths(managers []string) (holder string, paths []string) {
	if !c.IsSentAgain() || !c.Differs() || len(StillStored(c.Old.Body.Object, c.New.Body.Object, c.Old.Body.Object)) == 0 {
		return "", nil
	}
	r := c.foreseen.writesOf(c.New).replay()
	r.tracksManagers = true
	stored, fresh := r.after(len(r.writes)-1).Stored, c.foreseen.Server().Created(c.New).Stored
	if stored == nil || fresh == nil {
		return "", nil
	}
	stillIn := func(object *unstructured.Unstructured) []DroppedField {
		return StillStored(c.Old.Body.Object, c.New.Body.Object, object.Object)
	}
	defaults := lists.Map(stillIn(fresh), func(field DroppedField) string { return field.Path })
	for _, field := range stillIn(stored) {
		entry, isHeld := lists.First(stored.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return slices.Contains(managers, entry.Manager) && field.IsIn(entry.FieldsV1.GetRawBytes())
		})
		if isHeld && !slices.Contains(defaults, field.Path) {
			holder, paths = entry.Manager, append(paths, field.Path)
		}
	}
	return holder, paths
}
