package valuemap

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// Misfit is a value whose shape a template cannot take. It holds nothing of the value's content.
type Misfit struct {
	Address chart.Address
	// Has and Wanted are worded to stand in a sentence, as in "a string" and "a map with the key name".
	Has, Wanted string

	path flow.Path
}

// The shapes of values.
const (
	unset    = "not set"
	aString  = "a string"
	aNumber  = "a number"
	aBoolean = "a boolean"
	aList    = "a list"
	aMap     = "a map"
)

func shapeOf(value any) string {
	if value == nil {
		return unset
	}
	return shapeOfType(fmt.Sprintf("%T", value))
}

// shapeOfType takes the name of a Go type.
func shapeOfType(name string) string {
	switch {
	case name == "string":
		return aString
	case name == "bool":
		return aBoolean
	case strings.HasPrefix(name, "[]"):
		return aList
	case strings.HasPrefix(name, "map["), strings.HasSuffix(name, ".Values"):
		return aMap
	}
	return aNumber
}

// The words of text/template.
var (
	saysPlace     = regexp.MustCompile(`([^\s:("]+/templates/[^\s:]+):(\d+):\d+`)
	saysNoField   = regexp.MustCompile(`can't evaluate field (\w+) in type|nil pointer evaluating interface \{\}\.(\w+)`)
	saysNoRange   = regexp.MustCompile(`range can't iterate over`)
	saysWrongType = regexp.MustCompile(`(?:wrong type for|invalid) value; expected (string|bool|u?int\d*|float64|map\[|\[\])[^;]*(?:; got (\S+))?`)
	saysUnlike    = regexp.MustCompile(`incompatible types for comparison`)
)

// MisfitIn finds the value behind an error of rendering, among those that the failing line takes.
func (m *Map) MisfitIn(message string) (Misfit, bool) {
	places, find := saysPlace.FindAllStringSubmatch(message, -1), m.finderFor(message)
	if len(places) == 0 || find == nil {
		return Misfit{}, false
	}
	file := places[len(places)-1][1]
	line, _ := strconv.Atoi(places[len(places)-1][2])
	var found []Misfit
	for _, value := range m.flow().Values {
		uses := lists.Filter(value.Uses, func(use flow.Use) bool { return use.At.File == file && use.At.Line == line })
		if len(uses) > 0 {
			found = append(found, find(value, uses)...)
		}
	}
	// Many items of one list are one mistake. Of several values, nothing tells which the template met.
	if len(lists.UniqueBy(found, func(misfit Misfit) flow.Path { return misfit.path })) != 1 {
		return Misfit{}, false
	}
	return found[0], true
}

// finder lists the misfits at or above a path, given its uses on the failing line.
type finder func(value *flow.Value, uses []flow.Use) []Misfit

// finderFor is nil for an error that is not about a shape.
func (m *Map) finderFor(message string) finder {
	noField, wrongType := saysNoField.FindStringSubmatch(message), saysWrongType.FindStringSubmatch(message)
	switch {
	case noField != nil:
		return func(value *flow.Value, _ []flow.Use) []Misfit {
			return m.withoutKey(value.Path, noField[1]+noField[2], noField[2] != "")
		}
	case wrongType != nil:
		has := unset
		if wrongType[2] != "" && wrongType[2] != "interface" {
			has = shapeOfType(wrongType[2])
		}
		return func(value *flow.Value, _ []flow.Use) []Misfit {
			return m.misfits(value.Path, shapeOfType(wrongType[1]), func(shape string) bool { return shape == has })
		}
	case saysNoRange.MatchString(message):
		return func(value *flow.Value, uses []flow.Use) []Misfit {
			isRanged := slices.ContainsFunc(uses, func(use flow.Use) bool { return use.Kind == flow.Ranged })
			return m.misfits(value.Path, aList+" or "+aMap, func(shape string) bool { return isRanged && shape != aList && shape != aMap && shape != unset })
		}
	case saysUnlike.MatchString(message):
		return m.unlikeConstants
	}
	return nil
}

func (m *Map) unlikeConstants(value *flow.Value, _ []flow.Use) []Misfit {
	shapes := lists.Unique(lists.Map(value.Constants, shapeOf))
	if len(shapes) != 1 {
		return nil
	}
	return m.misfits(value.Path, shapes[0], func(shape string) bool { return shape != shapes[0] && shape != unset })
}

// withoutKey lists the values on the way to a path that are asked for a key, and are no maps.
func (m *Map) withoutKey(path flow.Path, key string, isNil bool) (found []Misfit) {
	var parent flow.Path
	for _, step := range path.Steps() {
		if !step.Each && step.Key == key {
			wrong := func(shape string) bool { return shape != aMap && (shape == unset) == isNil }
			found = append(found, m.misfits(parent, m.mapAt(parent, key), wrong)...)
		}
		parent = parent.Step(step)
	}
	return found
}

// mapAt words the map that the templates read at a path, with the key that is asked for first.
func (m *Map) mapAt(path flow.Path, asked string) string {
	const most = 4
	keys := []string{asked}
	for _, value := range m.flow().Values {
		if rest, _ := value.Path.Below(path); value.Path.Within(path) && rest != "" && !rest.Steps()[0].Each {
			keys = append(keys, rest.Steps()[0].Key)
		}
	}
	if keys = lists.Unique(keys); len(keys) == 1 {
		return aMap + " with the key " + asked
	}
	return aMap + " with keys such as " + strings.Join(keys[:min(len(keys), most)], ", ")
}

// misfits lists the values at a path that have a wrong shape. A key that its map lacks is one that is not set.
func (m *Map) misfits(path flow.Path, wanted string, isWrong func(shape string) bool) (found []Misfit) {
	addresses, steps := m.addressesOf(path), path.Steps()
	if len(steps) > 0 && !steps[len(steps)-1].Each {
		last := chart.Hop{Key: steps[len(steps)-1].Key}
		addresses = lists.Map(m.addressesOf(path.Parent()), func(parent chart.Address) chart.Address { return parent.Then(last) })
	}
	for _, address := range addresses {
		if value, _ := address.In(m.merged()); isWrong(shapeOf(value)) {
			found = append(found, Misfit{address, shapeOf(value), wanted, path})
		}
	}
	return found
}
