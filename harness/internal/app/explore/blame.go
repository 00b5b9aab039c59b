package explore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// blame says who must mend a finding. Any chart fails for some values, so only the first is an error.
type blame int

const (
	onChart blame = iota
	// onEither is for values that a user might give, and that the chart need not take. Its error is told as a warning.
	onEither
	onValues
)

// blameFor takes a sighting whose set is the smallest.
func (s *search) blameFor(seen sighting) blame {
	own := lists.Filter(seen.changes, func(c change) bool { return c.subject == ofValue && !seen.start.fixes.has(c) })
	if len(own) == 0 || seen.changes.touches(ofUpgrade) {
		return onChart
	}
	f := seen.finding
	verdict, flaw := s.blameForEmptying(f, own), apiserver.Flaw("")
	if verdict != onValues && len(f.Objects) > 0 && len(f.Locations) > 0 {
		objects := s.objects(seen.start, seen.changes)
		at, _ := lists.First(objects, func(o manifest.Object) bool { return manifest.Short(o.Ref) == manifest.Short(f.Locations[0].Object) })
		issue, _ := lists.First(apiserver.New(s.kubernetes, objects).Issues(at), func(i apiserver.Issue) bool { return i.Field == f.Locations[0].Field && i.Flaw != "" })
		flaw = issue.Flaw
		verdict = max(verdict, s.blameForContent(f, flaw, at, own))
	}
	if verdict != onValues {
		verdict = max(verdict, s.blameForOmission(seen, flaw, own))
	}
	if verdict != onValues {
		verdict = max(verdict, s.blameForGuessing(seen, flaw, own))
	}
	if verdict == onEither && f.Severity != result.Error {
		return onValues
	}
	return verdict
}

// blameForEmptying is for a set that takes a default away. A chart that asks whether the value is there means to do without it.
func (s *search) blameForEmptying(f result.Finding, own set) (verdict blame) {
	for _, c := range own {
		if c.emptied == "" {
			continue
		}
		if !s.isAsked(c.emptied) || len(f.Objects) > 0 && c.emptied != c.path {
			return onValues
		}
		verdict = onEither
	}
	return verdict
}

// blameForContent is for a field that holds just what the set gave. The chart chose only its place, and whether it is quoted.
func (s *search) blameForContent(f result.Finding, flaw apiserver.Flaw, o manifest.Object, own set) blame {
	field := f.Locations[0].Field
	text, isLeaf := o.Fields[field]
	if field == "metadata.name" {
		text, isLeaf = o.Ref.Name(), true
	}
	isMadeUp := strings.Contains(text, samples.Name)
	givers := func(place string) set { return lists.Filter(own, func(c change) bool { return s.fills(c, o, place) }) }
	isCustom := o.Body != nil && manifest.IsCustomGroup(o.Body.GroupVersionKind().Group)
	if isMadeUp && slices.ContainsFunc(own, func(c change) bool { return hasVolume(c, own, text) }) {
		return onChart
	}
	// No sample knows what a custom resource must have.
	if isCustom && flaw == apiserver.Unacceptable && (!isLeaf || text == "null") && slices.ContainsFunc(own, func(c change) bool { return isCollection(c.value) }) {
		return onValues
	}
	switch within := givers(field); flaw {
	case apiserver.Unacceptable:
		// A whole map that is passed on may lack a field, or have two that exclude each other.
		isPassedOn := func(c change) bool { return isCollection(c.value) || s.isPartOfMap(c.path) }
		switch parent := field[:max(strings.LastIndexAny(field, ".["), 0)]; {
		case isLeaf && len(within) > 0 && (isMadeUp || isCustom), isMadeUp && strings.Contains(field, "volumeMounts"), len(within) > 1, !isLeaf && slices.ContainsFunc(within, isPassedOn):
			return onValues
		case isMadeUp, isLeaf && len(within) > 0, slices.ContainsFunc(within, isText),
			!isLeaf && len(within) == 0 && slices.ContainsFunc(givers(parent), func(c change) bool { return isCollection(c.value) }):
			return onEither
		}
	case apiserver.Mistyped, apiserver.Misplaced:
		if flaw == apiserver.Mistyped && isMadeUp && len(within) > 0 {
			return onValues
		}
		// The samples know the types of built-in kinds only.
		if isCustom && len(within) > 0 && slices.ContainsFunc(within, s.isGuess) {
			return onValues
		}
		// A list for a map is the fault of the example in values.yaml, if of anything.
		// A map that the chart both passes on whole and takes apart may be meant for one or the other.
		isPart := func(c change) bool { return s.isPartOfMap(c.path) }
		if len(within) > 0 && (isCustom && isMadeUp || flaw == apiserver.Mistyped && !isLeaf || slices.ContainsFunc(within, isPart)) {
			return onEither
		}
	default:
		if isLeaf && len(within) > 0 && (isMadeUp || f.ID == "budget-blocks-drain") && f.ID != "misprinted-value" {
			return onValues
		}
	}
	return onChart
}

// isAsked reports whether a template tests if a value is there.
func (s *search) isAsked(path flow.Path) bool {
	value := s.flow.Value(path)
	return value != nil && slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return use.Kind == flow.Tested })
}

func (s *search) isGuess(c change) bool { return s.samples.IsGuess(c.path, c.value) }

// hasVolume holds for mounts that come with a volume of the name. It is then for the chart to bring them together.
func hasVolume(mounts change, own set, name string) bool {
	return samples.AsVolumes(mounts.path) != mounts.path && slices.ContainsFunc(own, func(c change) bool {
		return c.path == samples.AsVolumes(mounts.path) && strings.Contains(c.id, strconv.Quote(name))
	})
}

// withVolumes adds those that go with a set's mounts, as any user would.
func (s *search) withVolumes(seen sighting) set {
	w := seen.start.world.with(seen.changes...)
	for _, c := range seen.changes {
		if volumes := samples.AsVolumes(c.path); volumes != c.path && s.flow.Value(volumes) != nil {
			if given := s.assignEach(w, volumes, s.samples.For(volumes)...); len(given) > 0 {
				w = given[0]
			}
		}
	}
	return w.changes
}

func isText(c change) bool {
	_, is := c.value.(string)
	return is
}

func isCollection(value any) bool {
	_, isText := value.(string)
	_, hasSize := sizeOf(value)
	return hasSize && !isText
}

// isPartOfMap holds for a key of a map that a template prints whole.
func (s *search) isPartOfMap(path flow.Path) bool {
	parent := s.flow.Value(path.Parent())
	return parent != nil && slices.ContainsFunc(parent.Uses, func(use flow.Use) bool { return use.Kind.Whole() })
}

// fills reports whether a part of a change's value stands as it is at or within a field. A constant of the chart's own does not count.
func (s *search) fills(c change, o manifest.Object, field string) bool {
	if value := s.flow.Value(c.path); value != nil && !isCollection(c.value) && slices.Contains(value.Constants, c.value) {
		return false
	}
	keys := keysOf(c.path)
	key := keys[len(keys)-1]
	texts := chart.ScalarTexts(map[string]any{key: c.value})
	for path, text := range o.Fields {
		isGiven := func(given string) bool {
			return text == given || strings.HasPrefix(text, "[") && strings.Contains(text, `"`+given+`"`)
		}
		// Any field may be true, so a boolean must have its name too.
		if manifest.IsWithin(path, field) && (slices.ContainsFunc(texts, isGiven) || text == textOf(c.value) && strings.HasSuffix(path, "."+key)) {
			return true
		}
	}
	return false
}
