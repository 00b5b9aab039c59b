// Package manifest describes a rendered chart: its objects, what they need, and the order in which each engine makes them.
package manifest

import (
	"slices"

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
	Digest string `json:"digest,omitempty"`
	// Issues are mistakes that can be seen without a cluster.
	Issues []Issue `json:"issues,omitempty"`

	// Size is the length of Body as JSON. A recording cuts long texts short, and keeps this.
	Size int `json:"size,omitempty"`

	Body   *unstructured.Unstructured `json:"body,omitempty"`
	Fields Fields                     `json:"-"`
}

// Issue is a mistake in an object and how to fix it.
type Issue struct {
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Refusal matches the message of an engine that fails on this issue. Some engines let some issues pass.
	Refusal string `json:"refusal"`
	// Passing says what an engine that lets it pass does, and which refuse it.
	Passing string `json:"passing,omitempty"`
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

// Counterpart finds the object that stands at m[i]'s place in another rendering
// of the same chart: the same template, kind and position, whatever its name.
func (m Manifest) Counterpart(i int, other Manifest) (Object, bool) {
	alike := func(o Object) bool { return o.Template == m[i].Template && o.Ref.Kind() == m[i].Ref.Kind() }
	position := 0
	for _, earlier := range m[:i] {
		if alike(earlier) {
			position++
		}
	}
	for _, candidate := range other {
		if !alike(candidate) {
			continue
		}
		if position == 0 {
			return candidate, true
		}
		position--
	}
	return Object{}, false
}

// Enrich adds to an engine's manifest what only our own rendering can know, and crds/, which Helm does not store.
func Enrich(theirs, prerendered Manifest) Manifest {
	enriched := slices.Clone(theirs)
	for i := range enriched {
		ours, found := prerendered.Find(enriched[i].Ref)
		if !found {
			ours, _ = theirs.Counterpart(i, prerendered)
		}
		enriched[i].NamedByRevision, enriched[i].Random, enriched[i].LookedUp = ours.NamedByRevision, ours.Random, ours.LookedUp
	}
	for _, object := range prerendered {
		if _, found := theirs.Find(object.Ref); object.FromCRDs && !found {
			enriched = append(enriched, object)
		}
	}
	return enriched
}

// Beyond lists the objects that another rendering of the same chart lacks, under any name. It leaves out crds/.
func (m Manifest) Beyond(other Manifest) (lacking Manifest) {
	for i, object := range m {
		_, byName := other.Find(object.Ref)
		twin, byPlace := m.Counterpart(i, other)
		// An object at the same place is another one if this rendering has it too.
		_, isAnother := m.Find(twin.Ref)
		if !byName && (!byPlace || isAnother) && !object.FromCRDs {
			lacking = append(lacking, object)
		}
	}
	return lacking
}
