package apiserver

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// State is an object after a series of writes, with the answer to the last. It remembers what follows from it,
// so engines and steps that make the same writes share the work. It is safe for concurrent use, and callers must not change it.
type State struct {
	Answer
	next     memo.Map[transition, *State]
	unsynced memo.Map[Write, []FieldChange]
}

// transition is all that the next state depends on.
type transition struct {
	minor int
	crd   *unstructured.Unstructured
	// Of these, one is set.
	write     Write
	amendment Amendment
	takeOver  takeOver
}

// Absent is the state before an object is first written.
func Absent(o manifest.Object) *State {
	return manifest.Once(o, func(manifest.Object) *State { return &State{} })
}

func (st *State) then(t transition, answer func() Answer) *State {
	next, _ := st.next.Get(t, func() (*State, error) { return &State{Answer: answer()}, nil })
	return next
}

// Created is the state once an object has been sent whole.
func (s Server) Created(o manifest.Object) *State {
	return s.After(Absent(o), Write{Body: o.Body, Method: Whole})
}

// After is Write, over a state.
func (s Server) After(st *State, w Write) *State {
	defer emulate(s.minor)()
	return s.after(st, w)
}

// after is for a caller that holds the emulated version. To take it only inside the memo could deadlock with one that waits there.
func (s Server) after(st *State, w Write) *State {
	t := transition{minor: s.minor, crd: s.crds[w.Body.GroupVersionKind().GroupKind()].Body, write: w}
	return st.then(t, func() Answer { return s.write(s.asRead(w.Body, st.Stored), w) })
}

// asRead gives a stored object as a client reads it that writes the body. It is nil where only a cluster could convert it.
// The caller must hold the emulated version.
func (s Server) asRead(body, stored *unstructured.Unstructured) *unstructured.Unstructured {
	if stored == nil {
		return nil
	}
	to, _ := s.resource(body.GroupVersionKind())
	if to != nil && to.read != nil {
		read, _ := to.read(stored) // it is nil on an error
		return read
	}
	if stored.GetAPIVersion() == body.GetAPIVersion() {
		return stored
	}
	from, isBuiltIn := builtInResource(stored.GroupVersionKind())
	if !isBuiltIn || to == nil || to.schemaless {
		return nil
	}
	hub, _, err := from.decode(stored)
	if err != nil {
		return nil
	}
	converted, _ := to.encode(hub) // it is nil on an error
	return converted
}

// Amendment is a write by someone other than an engine, which the server is taken to accept.
type Amendment struct {
	// Patch is a strategic merge patch, or a merge patch for a custom resource.
	Patch string
	// Manager is empty where nobody comes to own the fields, as for those that admission sets.
	Manager string
}

// Amended is the state after an amendment. A patch that does not fit the object changes nothing.
func (s Server) Amended(st *State, a Amendment) *State {
	if st.Stored == nil {
		return st
	}
	return st.then(transition{amendment: a}, func() Answer {
		defer emulate(s.minor)()
		if r, _ := s.resource(st.Stored.GroupVersionKind()); r != nil {
			if amended, err := r.amend(st.Stored, a); err == nil {
				return Answer{Stored: amended}
			}
		}
		return Answer{Stored: st.Stored}
	})
}

func (r *resource) amend(stored *unstructured.Unstructured, a Amendment) (*unstructured.Unstructured, error) {
	body, err := r.withPatch(stored, []byte(a.Patch))
	if err != nil {
		return nil, err
	}
	return r.unvalidated(stored, Write{Body: body, Method: Whole, Manager: a.Manager})
}

// unvalidated is the object that a write over a stored one asks for, with its defaults and its managed fields.
func (r *resource) unvalidated(stored *unstructured.Unstructured, w Write) (*unstructured.Unstructured, error) {
	old, _, err := r.decode(stored)
	if err != nil {
		return nil, err
	}
	object, err := (&request{resource: r, Write: w, old: old}).receive(stored)
	if err != nil {
		return nil, err
	}
	return r.encode(object)
}

// takeOver passes the fields of a manager that wrote from the client to one that applies on the server.
type takeOver struct{ from, to string }

// TakenOver is the state once a client has done so, by editing the managed fields.
func (st *State) TakenOver(from, to string) *State {
	if st.Stored == nil || from == "" {
		return st
	}
	return st.then(transition{takeOver: takeOver{from, to}}, func() Answer {
		stored := st.Stored.DeepCopy()
		if csaupgrade.UpgradeManagedFields(stored, sets.New(from), to) != nil {
			stored = st.Stored
		}
		return Answer{Stored: stored}
	})
}

// LastAppliedBy lists the managers that hold kubectl's last-applied-configuration from a write from the client.
func (st *State) LastAppliedBy() (managers []string) {
	if st.Stored == nil {
		return nil
	}
	annotation := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	for _, entry := range csaupgrade.FindFieldsOwners(st.Stored.GetManagedFields(), metav1.ManagedFieldsOperationUpdate, annotation) {
		managers = append(managers, entry.Manager)
	}
	return managers
}
