package analysis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// about starts a finding. Each line of its message is one sentence or two.
func about(objects ...timeline.Ref) finding {
	return finding{Finding: result.Finding{Objects: objects}}
}

func (f finding) say(format string, args ...any) finding {
	f.Message = strings.TrimPrefix(f.Message+"\n"+fmt.Sprintf(format, args...), "\n")
	return f
}

func (f finding) fix(format string, args ...any) finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f finding) as(severity result.Severity) finding {
	f.Severity = severity
	return f
}

func (f finding) blocking() finding {
	f.blocks = true
	return f
}

// citing adds the last few of the events as evidence.
func (f finding) citing(events timeline.Timeline) finding {
	const most = 3
	for _, event := range events[max(0, len(events)-most):] {
		f = f.quoting(event.String())
	}
	return f
}

func (f finding) quoting(text string) finding {
	if text = strings.Join(strings.Fields(text), " "); text != "" && !slices.Contains(f.Evidence, text) {
		f.Evidence = append(slices.Clone(f.Evidence), text)
	}
	return f
}

// at names an object with its file.
func at(object manifest.Object) string {
	if object.Template == "" {
		return string(object.Ref)
	}
	return fmt.Sprintf("%s (%s)", object.Ref, object.Template)
}

// at names an object with its file, if it is the chart's.
func (e Evidence) at(ref timeline.Ref) string {
	if object, found := slices.Concat(e.Manifest, e.Previous).Find(ref); found {
		return at(object)
	}
	return string(ref)
}

// hookOf is a hook's annotation, as the chart has it.
func hookOf(object manifest.Object) string {
	if len(object.HelmHooks) == 0 {
		return strings.Join(object.ArgoHooks, ",")
	}
	return strings.Join(object.HelmHooks, ",")
}

// namedIn lists the objects of the manifest that an engine's message speaks of, as in
// `Job.batch "seed"`, `Job/seed`, `Job/namespace/seed` or `namespace/seed batch/v1, Kind=Job`.
func (e Evidence) namedIn(message string) []timeline.Ref {
	var named []timeline.Ref
	for _, ref := range e.Manifest.Refs() {
		if !strings.Contains(message, ref.Name()) {
			continue
		}
		pattern := fmt.Sprintf(`(?i)\b%[1]ss?(\.[\w.]+)?( \\?"|/|/[\w-]+/| )%[2]s([^\w.-]|$)|/%[2]s[;,]? [\w./]+, Kind=%[1]s\b`,
			regexp.QuoteMeta(ref.Kind()), regexp.QuoteMeta(ref.Name()))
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

// few is list for names of which there may be many.
func few[S ~string](names []S) string {
	const most = 4
	if len(names) <= most+1 {
		return list(names)
	}
	return list(append(slices.Clone(names[:most]), S(fmt.Sprintf("%d more", len(names)-most))))
}

// nearMiss is the live object of a kind whose name is a few letters off, if there is one.
func (e Evidence) nearMiss(kind, name string) (timeline.Ref, bool) {
	var names []string
	for _, object := range e.Live {
		if object.Ref == timeline.NewRef(kind, object.Ref.Name()) {
			names = append(names, object.Ref.Name())
		}
	}
	nearest, edits := suggest.Nearest(name, names)
	return timeline.NewRef(kind, nearest), edits > 0 && edits <= max(2, len(name)/3)
}

// list joins names as in a sentence.
func list[S ~string](names []S) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
