package valuemap

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// read is a path that has a use, or that leads to one.
type read struct {
	children map[flow.Step]*read
	// whole marks one at which all that is below counts too.
	whole bool
}

func readsOf(f *flow.Flow) *read {
	root := new(read)
	for _, value := range f.Values {
		at := root.grow(value.Path)
		for _, use := range value.Uses {
			at.whole = at.whole || use.Kind.Whole()
			if use.Kind == flow.Keyed || use.Kind == flow.Ranged {
				at.grow(flow.Path("").Each())
			}
		}
	}
	// A global may be given to one subchart alone.
	if global := root.children[flow.Step{Key: "global"}]; global != nil {
		for _, subchart := range f.Subcharts {
			root.grow(subchart.Path).grow("global").add(global)
		}
	}
	return root
}

func (r *read) grow(path flow.Path) *read {
	for _, step := range path.Steps() {
		if r.children == nil {
			r.children = map[flow.Step]*read{}
		}
		if r.children[step] == nil {
			r.children[step] = new(read)
		}
		r = r.children[step]
	}
	return r
}

func (r *read) add(other *read) {
	r.whole = r.whole || other.whole
	for step, child := range other.children {
		r.grow(flow.Path("").Step(step)).add(child)
	}
}

// readers are all the paths that fit one address.
type readers []*read

func (all readers) at(address ...chart.Hop) readers {
	for _, hop := range address {
		if all.takeAll() {
			return all
		}
		var next readers
		for _, r := range all {
			if child := r.children[flow.Step{Each: true}]; child != nil {
				next = append(next, child)
			}
			if child := r.children[flow.Step{Key: hop.Key}]; child != nil && !hop.IsItem {
				next = append(next, child)
			}
		}
		all = next
	}
	return all
}

// takeAll also holds where the templates only ask whether a value is empty, since any key below it changes the answer.
func (all readers) takeAll() bool {
	isWhole := slices.ContainsFunc(all, func(r *read) bool { return r.whole })
	return isWhole || len(all) > 0 && !slices.ContainsFunc(all, func(r *read) bool { return len(r.children) > 0 })
}

// top has no reader for a chart that reads no value at all.
func (m *Map) top() readers {
	if root := m.reads(); root.whole || len(root.children) > 0 || m.flow().Value("") != nil {
		return readers{root}
	}
	return nil
}

// Reads reports whether any branch of the chart or its subcharts may read the address, or something below it.
func (m *Map) Reads(address chart.Address) bool { return len(m.top().at(address...)) > 0 }

// Unread lists the given keys that have no effect, each of which stands for all that is below it.
// It leaves out those that only repeat a default, since whoever copies values.yaml asks for nothing by them.
func (m *Map) Unread() []chart.Address {
	if len(m.given) == 0 {
		return nil
	}
	return slices.DeleteFunc(m.unreadIn(m.given, nil, m.top()), func(address chart.Address) bool {
		given, _ := address.In(m.given)
		merged, _ := address.In(m.merged())
		standard, isDefault := address.In(m.defaults())
		return given == nil || isDefault && chart.Text(merged) == chart.Text(standard)
	})
}

// UnreadDefaults is Unread for the chart's own values.yaml. What it exports is for a parent chart to read.
func (m *Map) UnreadDefaults() []chart.Address {
	isExported := func(address chart.Address) bool { return address[0].Key == "exports" }
	return slices.DeleteFunc(m.unreadIn(m.chart.Members()[0].Defaults, nil, m.top()), isExported)
}

// IsDefault reports whether the values.yaml of the chart or of a subchart has the address.
func (m *Map) IsDefault(address chart.Address) bool {
	_, found := address.In(m.defaults())
	return found
}

func (m *Map) unreadIn(value any, at chart.Address, all readers) (unread []chart.Address) {
	if all.takeAll() {
		return nil
	}
	for hop, child := range chart.Children(value) {
		switch address, next := at.Then(hop), all.at(hop); {
		case len(next) > 0:
			unread = append(unread, m.unreadIn(child, address, next)...)
		case hop.IsItem: // a list in the place of a map is no unknown key
		case m.isSubchart(address):
			unread = append(unread, m.unreadIn(child, address, nil)...)
		case !m.isDemanded(address):
			unread = append(unread, address)
		}
	}
	return unread
}

func (m *Map) isSubchart(address chart.Address) bool {
	return slices.ContainsFunc(m.chart.Members(), func(member chart.Member) bool { return slices.Equal(chart.AddressOf(member.Keys...), address) })
}

// isDemanded holds for a key that a schema may require, as one by which a licence is accepted.
func (m *Map) isDemanded(address chart.Address) bool {
	name := address[len(address)-1].Key
	for _, member := range m.chart.Members() {
		var schema any = member.Schema
		if !address.Within(chart.AddressOf(member.Keys...)) || len(address) == len(member.Keys) {
			continue
		}
		for _, hop := range address[len(member.Keys) : len(address)-1] {
			within := chart.AddressOf("properties", hop.Key)
			if hop.IsItem {
				within = chart.AddressOf("items")
			}
			schema, _ = within.In(schema)
		}
		required, _ := chart.AddressOf("required").In(schema)
		if names, _ := required.([]any); slices.Contains(names, any(name)) {
			return true
		}
	}
	return false
}

// Unnested lists the top keys of the chart's own values.yaml that nothing reads there, each under the subchart that has such a key.
func (m *Map) Unnested() (meant []chart.Address) {
	members := m.chart.Members()
	own := members[0]
	for _, key := range slices.Sorted(maps.Keys(own.Defaults)) {
		sub, isKnown := lists.First(members[1:], func(sub chart.Member) bool { _, has := sub.Defaults[key]; return has && len(sub.Keys) == 1 })
		if !isKnown || key == "global" {
			continue
		}
		// The text answers for most charts, and spares them the search of all templates.
		isNamed := slices.ContainsFunc(own.Files, func(file *helmchart.File) bool {
			return (file.Name == "Chart.yaml" || strings.HasPrefix(file.Name, "templates/")) && bytes.Contains(file.Data, []byte(key))
		})
		if nested := chart.AddressOf(sub.Keys[0], key); !isNamed && !m.Reads(chart.AddressOf(key)) && m.Reads(nested) {
			meant = append(meant, nested)
		}
	}
	return meant
}
