package explore

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// subject is what a change is to.
type subject int

const (
	ofValue subject = iota
	ofAPI
	ofRelease
	// ofUpgrade is a value that only the upgrade gets.
	ofUpgrade
)

// change is one flag that the search adds.
type change struct {
	subject subject
	// path has no Each. For an API it is the API's name, as one key.
	path flow.Path
	// value is never changed, so that sets can share it. For an API or the release it is the name.
	value any
	// emptied is the path of a default or a part of a sample that it takes away, if it does.
	emptied flow.Path
	// aimed has the paths that were given a value: its own, or those within its list or map.
	aimed []flow.Path
	// id is equal for equal changes.
	id         string
	assignment request.Assignment
}

func newChange(of subject, path flow.Path, value any) change {
	encoded, _ := json.Marshal([]any{of, path, value}) // it is a tree of values
	return change{subject: of, path: path, value: value, id: string(encoded), assignment: request.Assign(keysOf(path), value)}
}

func (c change) overlaps(other change) bool {
	return c.subject == other.subject && overlap(c.path, other.path)
}

func overlap(a, b flow.Path) bool { return a.Within(b) || b.Within(a) }

func keysOf(path flow.Path) []string {
	return lists.Map(path.Steps(), func(step flow.Step) string { return step.Key })
}

// set is changes that lie apart, in the order of their ids. It is never changed.
type set []change

func (s set) id() string {
	return strings.Join(lists.Map(s, func(c change) string { return c.id }), "")
}

func byID(a, b change) int { return strings.Compare(a.id, b.id) }

func (s set) has(c change) bool {
	_, found := slices.BinarySearchFunc(s, c, byID)
	return found
}

func (s set) touches(of subject) bool {
	return slices.ContainsFunc(s, func(c change) bool { return c.subject == of })
}

func (s set) includes(other set) bool {
	return !slices.ContainsFunc(other, func(c change) bool { return !s.has(c) })
}

// with lays changes over the set. One that lies within a change of the set becomes a part of its value.
func (s set) with(changes ...change) set {
	s = slices.Clone(s)
	for _, c := range changes {
		if around, found := lists.First(s, c.overlaps); found && !around.path.Within(c.path) {
			rest, _ := c.path.Below(around.path)
			tree, _ := around.value.(map[string]any)
			emptied, aimed := cmp.Or(c.emptied, around.emptied), lists.Unique(around.aimed, c.aimed)
			c = newChange(ofValue, around.path, put(tree, keysOf(rest), c.value))
			c.emptied, c.aimed = emptied, aimed
		}
		s = append(slices.DeleteFunc(s, c.overlaps), c)
	}
	slices.SortFunc(s, byID)
	return s
}

func (s set) variation() (v request.Variation) {
	for _, c := range s {
		switch name, _ := c.value.(string); c.subject {
		case ofValue:
			v.Values = append(v.Values, c.assignment)
		case ofUpgrade:
			v.Upgrade = append(v.Upgrade, c.assignment)
		case ofAPI:
			v.APIVersions = append(v.APIVersions, name)
		case ofRelease:
			v.Release = name
		}
	}
	return v
}

// put gives a tree with a value at the keys, and shares the rest with the given one. Nil takes the key away.
func put(tree map[string]any, keys []string, value any) map[string]any {
	copied := make(map[string]any, len(tree)+1)
	maps.Copy(copied, tree)
	switch below, _ := tree[keys[0]].(map[string]any); {
	case len(keys) > 1:
		copied[keys[0]] = put(below, keys[1:], value)
	case value == nil:
		delete(copied, keys[0])
	default:
		copied[keys[0]] = value
	}
	return copied
}

// shrink takes changes out of a set for as long as the test holds. It holds for the set, and for what is left, of which no one change can go.
func shrink(s set, holds func(set) bool) set {
	for size := max(len(s)/2, 1); ; size = max(size/2, 1) {
		before := len(s)
		for end := len(s); end > 0; end -= size {
			if rest := slices.Concat(s[:max(end-size, 0)], s[end:]); holds(rest) {
				s = rest
			}
		}
		// One change may have been needed only to satisfy a guard that another had brought in.
		if size == 1 && len(s) == before {
			return s
		}
	}
}
