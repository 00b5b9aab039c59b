package facts

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// At names an object with its file.
func At(object manifest.Object) string {
	if object.Template == "" {
		return string(object.Ref)
	}
	return fmt.Sprintf("%s (%s)", object.Ref, object.Template)
}

// At names an object with its file, if it is the chart's.
func (e Step) At(ref timeline.Ref) string {
	object, found := e.Rendered(ref)
	if !found {
		object, _ = e.Previous.Find(ref)
	}
	return cmp.Or(At(object), string(ref))
}

// NamedIn lists the objects of the manifest that an engine's message speaks of, as in
// `Job.batch "seed"`, `jobs.batch "seed"`, `Job/seed`, `Job/namespace/seed` or `namespace/seed batch/v1, Kind=Job`.
func (e Step) NamedIn(message string) []timeline.Ref {
	var named []timeline.Ref
	for _, ref := range e.Manifest.Refs() {
		if !strings.Contains(message, ref.Name()) {
			continue
		}
		plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: ref.Kind()})
		pattern := fmt.Sprintf(`(?i)\b(%[1]s|%[3]s)(\.[\w.]+)?( \\?"|/|/[\w-]+/| )%[2]s([^\w.-]|$)|/%[2]s[;,]? [\w./]+, Kind=%[1]s\b`,
			regexp.QuoteMeta(ref.Kind()), regexp.QuoteMeta(ref.Name()), regexp.QuoteMeta(plural.Resource))
		if regexp.MustCompile(pattern).MatchString(message) {
			named = append(named, ref)
		}
	}
	// Of objects that are alike, a message that gives one's namespace or group means that one.
	all := slices.Clone(named)
	return slices.DeleteFunc(named, func(ref timeline.Ref) bool {
		return !singlesOut(message, ref) && slices.ContainsFunc(all, func(other timeline.Ref) bool {
			return manifest.Short(other) == manifest.Short(ref) && singlesOut(message, other)
		})
	})
}

// singlesOut reports whether a message holds the group or the namespace that a longer reference adds.
func singlesOut(message string, ref timeline.Ref) bool {
	kind, name, _ := strings.Cut(string(ref), "/")
	return kind != ref.Kind() && strings.Contains(message, kind) || name != ref.Name() && strings.Contains(message, name)
}

// NearMiss is the live object of a kind whose name is a few letters off, if there is one.
func (e Step) NearMiss(kind, name string) (timeline.Ref, bool) {
	var names []string
	for _, object := range e.Live {
		if object.Ref == timeline.NewRef(kind, object.Ref.Name()) {
			names = append(names, object.Ref.Name())
		}
	}
	nearest, edits := suggest.Nearest(name, names)
	return timeline.NewRef(kind, nearest), edits > 0 && edits <= max(2, len(name)/3)
}

var setUpWords = lazily(`(?i)migrat|schema|seed|bootstrap`)

// SetUpWork is the word of a name that stands for work that an application commonly cannot start without. It may be empty.
func SetUpWork(name string) string { return strings.ToLower(setUpWords().FindString(name)) }
