package facts

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// KeysOf lists those of a rendered Secret or ConfigMap, sorted.
func KeysOf(source manifest.Object) (keys []string) {
	for _, section := range dataSections {
		keys = slices.AppendSeq(keys, maps.Keys(source.Mapping(section)))
	}
	slices.Sort(keys)
	return keys
}

// HasKey reports whether a rendered Secret or ConfigMap has a key.
func HasKey(source manifest.Object, key string) bool {
	return slices.ContainsFunc(dataSections, func(section string) bool {
		_, has := source.Mapping(section)[key]
		return has
	})
}

var dataSections = []string{"data", "stringData", "binaryData"}

// KeyNeeds lists the references by which an object's pods cannot start without a key of the source, one for each key.
func KeyNeeds(reader manifest.Object, source timeline.Ref) []manifest.Reference {
	short := manifest.Short(source)
	needs := lists.Filter(reader.References(), func(r manifest.Reference) bool { return r.Ref == short && r.NeedsKey() && !r.Unmounted })
	return lists.UniqueBy(needs, func(r manifest.Reference) string { return r.Key })
}

// FormsSeenBy lists the forms in which a reader may find a rendered object during the step, the latest last.
func (s *Schedule) FormsSeenBy(reader, source manifest.Object) (forms manifest.Manifest) {
	for _, form := range s.rendered[s.keyOf(&source)] {
		if s.Order.Phase(*form, s.Action) != lifecycle.Never && !s.Order.Awaits(reader, *form, s.Action) {
			forms = append(forms, *form)
		}
	}
	if old := s.atStart(s.keyOf(&source)); len(forms) == 0 && old.Presence == Present {
		return manifest.Manifest{old.Object}
	}
	return forms
}

// asksForContent matches the labels and annotations by which controllers are told to generate, inject or replicate data.
var asksForContent = lazily(`(?i)generat|inject|replicat|reflect|sealedsecrets|cert-manager`)

// IsFilledLater holds for a Secret or ConfigMap that is empty, or that asks a controller for content. The chart only holds its place.
func IsFilledLater(source manifest.Object) bool {
	marks := slices.Collect(maps.Keys(source.Mapping("metadata", "labels")))
	marks = slices.AppendSeq(marks, maps.Keys(source.Mapping("metadata", "annotations")))
	isToken := source.Text("type") == string(corev1.SecretTypeServiceAccountToken)
	return isToken || len(KeysOf(source)) == 0 || slices.ContainsFunc(marks, asksForContent().MatchString)
}

// MayBeAmended reports whether a supplied Secret or ConfigMap may have other keys than it was supplied with.
func (p Prediction) MayBeAmended(source manifest.Object) bool {
	isEdited := slices.ContainsFunc(p.HandEdits, func(edit HandEdit) bool { return manifest.Short(edit.Object) == manifest.Short(source.Ref) })
	return isEdited || IsFilledLater(source) || p.Grants().AllowAnyone(Writing(source.Ref, p.NamespaceOf(source), "update", "patch"))
}
