// Package manifest describes a rendered chart: its objects, what they need, and the order in which each engine makes them.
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
	Ref timeline.Ref `json:"ref"`
	// Template is the file that it came from, from the chart's root.
	Template string `json:"template,omitempty"`
	// FromCRDs marks an object of a crds/ folder.
	FromCRDs bool `json:"fromCRDs,omitempty"`

	HelmHooks      []string `json:"helmHooks,omitempty"`
	ArgoHooks      []string `json:"argoHooks,omitempty"`
	Weight         int      `json:"weight,omitempty"`
	Wave           int      `json:"wave,omitempty"`
	DeletePolicies []string `json:"deletePolicies,omitempty"`
	// UnknownHook marks a helm.sh/hook in which a name is empty, or is no event of Helm's.
	UnknownHook bool `json:"unknownHook,omitempty"`
	// Keep marks helm.sh/resource-policy: keep.
	Keep bool `json:"keep,omitempty"`
	// PodWeight is a hook weight written on the pod template, where no engine reads it.
	PodWeight string `json:"podWeight,omitempty"`

	Needs []timeline.Ref `json:"needs,omitempty"`
	// ReadsAtStart lists the ConfigMaps and Secrets whose changes a running container never sees.
	ReadsAtStart []timeline.Ref `json:"readsAtStart,omitempty"`
	Probes       []Probe        `json:"probes,omitempty"`
	// Account is the ServiceAccount of its pods, if it names one.
	Account string `json:"account,omitempty"`
	// MayAllBeUnavailable marks a Deployment whose maxUnavailable covers all its replicas.
	MayAllBeUnavailable bool `json:"mayAllBeUnavailable,omitempty"`
	// NamedByRevision marks an object whose name changes with .Release.Revision.
	NamedByRevision bool `json:"namedByRevision,omitempty"`
	// Random lists the fields that differ between two renderings with the same inputs.
	Random []string `json:"random,omitempty"`
	// LookedUp marks an object that the chart reads with lookup.
	LookedUp bool `json:"lookedUp,omitempty"`
	// Digest covers the content of an object of crds/.
	Digest       string        `json:"digest,omitempty"`
	RepeatedKeys []RepeatedKey `json:"repeatedKeys,omitempty"`

	// Size is the length of Body as JSON. A recording cuts long texts short, and keeps this.
	Size int `json:"size,omitempty"`

	Body   *unstructured.Unstructured `json:"body,omitempty"`
	Fields Fields                     `json:"-"`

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

// Refs lists the objects' names, sorted.
func (m Manifest) Refs() []timeline.Ref {
	refs := make([]timeline.Ref, len(m))
	for i, object := range m {
		refs[i] = object.Ref
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// place is where an object stands in a rendering, whatever its name.
type place struct {
	template, kind string
	position       int
}

func (m Manifest) places() []place {
	places, before := make([]place, len(m)), map[place]int{}
	for i, o := range m {
		first := place{template: o.Template, kind: o.Ref.Kind()}
		places[i] = place{first.template, first.kind, before[first]}
		before[first]++
	}
	return places
}

// Counterparts gives for each object the one that stands at its place in another rendering of the same chart:
// the same template, kind and position, whatever its name. Where there is none, its Ref is empty.
func (m Manifest) Counterparts(other Manifest) Manifest {
	at := make(map[place]int, len(other))
	for i, p := range other.places() {
		at[p] = i
	}
	twins := make(Manifest, len(m))
	for i, p := range m.places() {
		if j, found := at[p]; found {
			twins[i] = other[j]
		}
	}
	return twins
}

// Enrich adds to an engine's manifest what only our own rendering can know, and crds/, which Helm does not store.
func Enrich(theirs, prerendered Manifest) Manifest {
	enriched, twins, theirNames, ourNames := slices.Clone(theirs), theirs.Counterparts(prerendered), theirs.ByRef(), prerendered.ByRef()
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
