// Package manifest describes the objects of a rendered chart, and tells each from the others.
package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Manifest is the objects of a rendered chart, hooks and crds/ too.
type Manifest []Object

// Object is one rendered object. Only Body and Fields hold Secrets' values.
type Object struct {
	Ref timeline.Ref
	// Template is the file that it came from, from the chart's root.
	Template string
	// FromCRDs marks an object of a crds/ folder.
	FromCRDs bool

	HelmHooks      []string
	ArgoHooks      []string
	Weight         int
	Wave           int
	DeletePolicies []string
	// UnknownHook marks a helm.sh/hook in which a name is empty, or is no event of Helm's.
	UnknownHook bool
	// Keep marks helm.sh/resource-policy: keep.
	Keep bool
	// PodWeight is a hook weight written on the pod template, where no engine reads it.
	PodWeight string

	Needs []timeline.Ref
	// ReadsAtStart lists the ConfigMaps and Secrets whose changes a running container never sees.
	ReadsAtStart []timeline.Ref
	// Account is the ServiceAccount of its pods, if it names one.
	Account string
	// NamedByRevision marks an object whose name changes with .Release.Revision.
	NamedByRevision bool
	// Random lists the fields that differ between two renderings with the same inputs.
	Random []string
	// LookedUp marks an object that the chart reads with lookup.
	LookedUp     bool
	RepeatedKeys []RepeatedKey

	// Size is the length of Body as JSON. A recording cuts long texts short, and keeps this.
	Size int

	Body   *unstructured.Unstructured
	Fields Fields

	// pod is the PodSpec of podOf. It holds while that is still the Body.
	pod   *corev1.PodSpec
	podOf *unstructured.Unstructured

	derived *derived
}

// Find returns the first object of that name.
func (m Manifest) Find(ref timeline.Ref) (Object, bool) {
	i := slices.IndexFunc(m, func(o Object) bool { return o.Ref == ref })
	if i < 0 {
		return Object{}, false
	}
	return m[i], true
}

// ByRef maps each reference to the object that Find would give, for a caller that looks up many.
func (m Manifest) ByRef() map[timeline.Ref]Object {
	index := make(map[timeline.Ref]Object, len(m))
	for _, object := range slices.Backward(m) {
		index[object.Ref] = object
	}
	return index
}

// Refs lists the objects' names, sorted.
func (m Manifest) Refs() []timeline.Ref {
	refs := make([]timeline.Ref, len(m))
	for i, object := range m {
		refs[i] = object.Ref
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// slot is where an object stands in a rendering, whatever its name.
type slot struct {
	template, kind string
	position       int
}

func (m Manifest) slots() []slot {
	slots, before := make([]slot, len(m)), map[slot]int{}
	for i, o := range m {
		first := slot{template: o.Template, kind: o.Ref.Kind()}
		slots[i] = slot{first.template, first.kind, before[first]}
		before[first]++
	}
	return slots
}

// Counterparts gives for each object the one that stands at its place in another rendering of the same chart:
// the same template, kind and position, whatever its name. Where there is none, its Ref is empty.
func (m Manifest) Counterparts(other Manifest) Manifest {
	at := make(map[slot]int, len(other))
	for i, p := range other.slots() {
		at[p] = i
	}
	twins := make(Manifest, len(m))
	for i, p := range m.slots() {
		if j, found := at[p]; found {
			twins[i] = other[j]
		}
	}
	return twins
}

// Enrich adds to an engine's manifest what only our own rendering can know, and crds/, which Helm does not store.
func Enrich(theirs, prerendered Manifest) Manifest {
	enriched, twins := slices.Clone(theirs), theirs.Counterparts(prerendered)
	theirNames, ourNames := theirs.ByRef(), prerendered.ByRef()
	for i := range enriched {
		ours, found := ourNames[enriched[i].Ref]
		if !found {
			ours = twins[i]
		}
		enriched[i].NamedByRevision, enriched[i].Random, enriched[i].LookedUp = ours.NamedByRevision, ours.Random, ours.LookedUp
	}
	for _, object := range prerendered {
		if _, found := theirNames[object.Ref]; object.FromCRDs && !found {
			enriched = append(enriched, object)
		}
	}
	return enriched
}

// Beyond lists the objects that another rendering of the same chart lacks, under any name. It leaves out crds/.
func (m Manifest) Beyond(other Manifest) (lacking Manifest) {
	if slices.EqualFunc(m, other, func(a, b Object) bool { return a.Ref == b.Ref }) {
		return nil
	}
	twins, own, others := m.Counterparts(other), m.ByRef(), other.ByRef()
	for i, object := range m {
		_, byName := others[object.Ref]
		// An object at the same place is another one if this rendering has it too.
		_, isAnother := own[twins[i].Ref]
		if !byName && (twins[i].Ref == "" || isAnother) && !object.FromCRDs {
			lacking = append(lacking, object)
		}
	}
	return lacking
}
