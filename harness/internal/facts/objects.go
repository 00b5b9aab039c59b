package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// IsCustom reports whether an object is a custom resource, whose kind may have the name of a built-in one.
func IsCustom(o manifest.Object) bool {
	return o.Body != nil && manifest.IsCustomGroup(o.Body.GroupVersionKind().Group)
}

// Home is the release's namespace. A step that was observed tells it by a pod whose manifest names none. It is empty if it is not known.
func (e Step) Home() string {
	if e.Namespace != "" {
		return e.Namespace
	}
	return once(e, "home", func() string {
		for _, live := range e.Live {
			if owner, inChart := e.Rendered(live.Subject()); inChart && live.Pod != nil && namespaceOr(owner, "") == "" {
				return live.Pod.Namespace
			}
		}
		return ""
	})
}

// NamespaceOf is the namespace that an object would be in, if its kind has any. It is empty if that is not known.
func (e Step) NamespaceOf(o manifest.Object) string { return namespaceOr(o, e.Home()) }

// NamespaceFlag is what a kubectl command for an object needs, as in " -n prod". It is empty if the namespace is seatrial's own choice.
func (e Step) NamespaceFlag(ref timeline.Ref) string {
	var namespace string
	if live := e.Stored[ref]; live != nil && (e.Record != nil || e.Placed) {
		namespace = live.GetNamespace()
	} else if e.Record != nil {
		namespace = e.Record.Namespace
	} else if o, _ := e.Rendered(ref); e.Placed {
		namespace = e.NamespaceOf(o)
	}
	if namespace == "" {
		return ""
	}
	return " -n " + namespace
}

func namespaceOr(o manifest.Object, home string) string {
	if o.Body == nil {
		return home
	}
	return cmp.Or(o.Body.GetNamespace(), home)
}

// mayBeSame takes an empty namespace for any.
func mayBeSame(namespace, other string) bool {
	return namespace == other || namespace == "" || other == ""
}

// Forms lists the objects of the manifest that have a reference. A hook and an ordinary resource may share one.
func (e Step) Forms(ref timeline.Ref) manifest.Manifest {
	return once(e, "forms", func() map[timeline.Ref]manifest.Manifest {
		forms := make(map[timeline.Ref]manifest.Manifest, len(e.Manifest))
		for _, object := range e.Manifest {
			forms[object.Ref] = append(forms[object.Ref], object)
		}
		return forms
	})[ref]
}

// Rendered is Manifest.Find, by an index.
func (e Step) Rendered(ref timeline.Ref) (manifest.Object, bool) {
	if forms := e.Forms(ref); len(forms) > 0 {
		return forms[0], true
	}
	return manifest.Object{}, false
}

// namesakes holds the objects of built-in kinds by Kind/name: those of the chart, and then those of the prerequisites.
func (e Step) namesakes() map[timeline.Ref][]*manifest.Object {
	return once(e, "namesakes", func() map[timeline.Ref][]*manifest.Object {
		index := make(map[timeline.Ref][]*manifest.Object, len(e.Manifest))
		for _, objects := range []manifest.Manifest{e.Manifest, e.Supplied} {
			for i, object := range objects {
				if short := manifest.Short(object.Ref); !IsCustom(object) {
					index[short] = append(index[short], &objects[i])
				}
			}
		}
		return index
	})
}

// Find gives an object of a built-in kind that the chart or a prerequisite has. With no namespace it looks in all.
func (e Step) Find(kind, namespace, name string) (manifest.Object, bool) {
	for _, object := range e.namesakes()[timeline.NewRef(kind, name)] {
		if mayBeSame(e.NamespaceOf(*object), namespace) {
			return *object, true
		}
	}
	return manifest.Object{}, false
}

// Misspelled finds the object whose name is one or two letters off. Names that differ only in digits are of a series, and do not count.
// With no namespace it looks in all.
func (e Step) Misspelled(kind, namespace, name string) (manifest.Object, bool) {
	type kindIn struct{ kind, namespace string }
	names := once(e, "names by kind", func() map[kindIn][]string {
		sorted := map[kindIn][]string{}
		for _, object := range slices.Concat(e.Manifest, e.Supplied) {
			for _, namespace := range lists.Unique([]string{e.NamespaceOf(object), ""}) {
				at := kindIn{object.Ref.Kind(), namespace}
				sorted[at] = append(sorted[at], object.Ref.Name())
			}
		}
		for _, names := range sorted {
			slices.Sort(names)
		}
		return sorted
	})[kindIn{kind, namespace}]
	// Only the names that sort near it are compared. In most charts those are all.
	const near = 16
	at, _ := slices.BinarySearch(names, name)
	nearest, edits := suggest.Nearest(name, names[max(0, at-near):min(len(names), at+near)])
	if edits == 0 || edits > min(2, len(name)/3) || withoutDigits(nearest) == withoutDigits(name) {
		return manifest.Object{}, false
	}
	return lists.First(e.named(kind, nearest), func(o manifest.Object) bool { return mayBeSame(e.NamespaceOf(o), namespace) })
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r >= '0' && r <= '9' }), "")
}
