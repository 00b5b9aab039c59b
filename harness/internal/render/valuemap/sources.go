package valuemap

import (
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// Source is a value that decides a field or a line.
type Source struct {
	Address chart.Address
	Role    Role
}

// Role says how a value decides.
type Role string

// The roles of a Source.
const (
	// Fills is a value, given or default, that the field or the line is made of.
	Fills Role = "fills"
	// Switches is a given value that differs from its default, and that a condition around the line asks for.
	Switches Role = "switches"
)

// OfField lists the values behind a field of a rendered object, as manifest.Fields names it. Lines, if any are known, wrote the field.
// The templates' text says which values may land there, and the object's content which of them did.
// For the object as a whole, there are only values that switch.
func (m *Map) OfField(object manifest.Object, field string, lines ...result.Location) []Source {
	template := m.chart.Name + "/" + object.Template
	places := m.placesOf(lines)
	own := lists.Filter(places, func(p place) bool { return p.file() == template })
	target := targetIn(object, field)
	if len(target.address) == 0 {
		return m.withSwitches(nil, own)
	}
	var shown, unproved []chart.Address
	for _, value := range m.flow().Values {
		if !slices.Contains(value.Templates, template) {
			continue
		}
		lands := func(use flow.Use) bool { return takesPart(use) && (target.isFilledBy(use) || isAt(use, places)) }
		if !slices.ContainsFunc(value.Uses, lands) {
			continue
		}
		isOnLine := slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return takesPart(use) && isAt(use, own) })
		for _, address := range m.addressesOf(value.Path) {
			content, _ := address.In(m.merged())
			if below, isShown := target.shows(content); isShown {
				shown = append(shown, address.Then(below...))
			} else if isOnLine && !chart.IsCollection(content) && !slices.Contains(value.Path.Steps(), flow.Step{Each: true}) {
				unproved = append(unproved, address)
			}
		}
	}
	// A function such as b64enc may have made something else of the value, and an empty one leaves no trace.
	if len(shown) > 0 {
		unproved = lists.Filter(unproved, func(address chart.Address) bool {
			content, _ := address.In(m.merged())
			return chart.Text(content) == "" && m.isChanged(address)
		})
	}
	return m.withSwitches(append(shown, unproved...), own)
}

// mostOnALine is how many values a line may take and still be said to be about them. A named template may be given any number.
const mostOnALine = 3

// OfLines lists the values that lines of templates take, for an error of rendering. That may be a value that stands in the place of a map.
func (m *Map) OfLines(lines ...result.Location) []Source {
	places := m.placesOf(lines)
	var all []chart.Address
	for _, at := range places {
		var own []chart.Address
		for _, value := range m.flow().Values {
			if slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return isAt(use, []place{at}) }) {
				own = slices.Concat(own, m.addressesOf(value.Path), m.inTheWay(value.Path))
			}
		}
		if own = lists.UniqueBy(own, chart.Address.String); len(own) <= mostOnALine {
			all = append(all, own...)
		}
	}
	return m.withSwitches(all, places)
}

func takesPart(use flow.Use) bool { return use.Kind.Whole() || use.Kind == flow.Keyed }

func isAt(use flow.Use, places []place) bool {
	return slices.ContainsFunc(places, func(p place) bool { return use.At.Line == p.line && use.At.File == p.file() })
}

// withSwitches keeps, of two values of which one holds the other, the inner.
func (m *Map) withSwitches(filling []chart.Address, places []place) []Source {
	all := lists.Map(filling, func(address chart.Address) Source { return Source{address, Fills} })
	for _, at := range places {
		for _, asked := range m.askedAround(at) {
			for _, address := range lists.Filter(m.addressesOf(asked), m.isChanged) {
				all = append(all, Source{address, Switches})
			}
		}
	}
	all = lists.UniqueBy(all, func(s Source) string { return s.Address.String() })
	return lists.Filter(all, func(s Source) bool {
		holds := func(other Source) bool { return len(other.Address) > len(s.Address) && other.Address.Within(s.Address) }
		return len(s.Address) > 0 && !slices.ContainsFunc(all, holds)
	})
}

func (m *Map) isChanged(address chart.Address) bool {
	given, isGiven := address.In(m.given)
	standard, _ := address.In(m.defaults())
	return isGiven && chart.Text(given) != chart.Text(standard)
}

// addressesOf lists those of the merged values that fit a path.
func (m *Map) addressesOf(wanted flow.Path) []chart.Address {
	found := []chart.Address{nil}
	for _, step := range wanted.Steps() {
		var next []chart.Address
		for _, at := range found {
			value, _ := at.In(m.merged())
			for hop := range chart.Children(value) {
				if step.Each || !hop.IsItem && hop.Key == step.Key {
					next = append(next, at.Then(hop))
				}
			}
		}
		found = next
	}
	return found
}

// inTheWay lists the values on the way to a path that are no maps or lists.
func (m *Map) inTheWay(wanted flow.Path) (found []chart.Address) {
	for parent := wanted.Parent(); parent != ""; parent = parent.Parent() {
		found = append(found, lists.Filter(m.addressesOf(parent), func(address chart.Address) bool {
			value, _ := address.In(m.merged())
			return !chart.IsCollection(value)
		})...)
	}
	return found
}

// place is a line of a template, under one of the names of its chart.
type place struct {
	member chart.Member
	// name is from the member's root.
	name string
	line int
}

// file is as flow.Position has it.
func (p place) file() string { return p.member.HelmPath + "/" + p.name }

func (m *Map) placesOf(lines []result.Location) (places []place) {
	for _, location := range lines {
		for _, member := range m.chart.Members() {
			if name, isOwn := strings.CutPrefix(location.File, path.Join(member.Folder, "templates")+"/"); isOwn && location.Line > 0 {
				places = append(places, place{member, "templates/" + name, location.Line})
			}
		}
	}
	return places
}
