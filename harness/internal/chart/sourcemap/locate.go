package sourcemap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Locate fills in the line that wrote location.Field of location.Object, which is one of objects. For a field that the object lacks,
// that is the line of the nearest parent. Where the field cannot be traced it is the object's first line, and where the object
// cannot, the location is returned as it is.
//
// A field that a named template wrote is located there, unless that template belongs to a dependency or has no text of its own.
func (m *Map) Locate(objects manifest.Manifest, location result.Location) result.Location {
	return m.trace(objects, location)[0]
}

// LocateAll locates a finding's locations. After one that is in another file than its object's template, it adds the line of the include.
func (m *Map) LocateAll(objects manifest.Manifest, locations []result.Location) (located []result.Location) {
	for _, location := range locations {
		located = append(located, m.trace(objects, location)...)
	}
	return located
}

func (m *Map) trace(objects manifest.Manifest, location result.Location) []result.Location {
	object, known := objects.Find(location.Object)
	if !known || location.Line > 0 {
		return []result.Location{location}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	file := m.files[m.chart.Name+"/"+cmp.Or(object.Template, location.File)]
	if file == nil {
		return []result.Location{location}
	}
	var stack []place
	for _, render := range []func(*source) *output{m.alone, m.together} {
		twin := counterpart(render(file), objects, object)
		if twin == nil {
			continue
		}
		if field := fieldStack(twin, object, location.Field); field != nil {
			stack = field
			break
		}
		stack = firstLine(twin)
	}
	if len(stack) == 0 {
		return []result.Location{location}
	}
	best := mostUseful(stack)
	if best.file == file {
		return []result.Location{best.fill(location)}
	}
	return []result.Location{best.fill(location), stack[0].fill(location)}
}

func (p place) fill(location result.Location) result.Location {
	location.File, location.Line, location.Text = p.file.Path, p.line, p.file.lineText(p.line)
	return location
}

// mostUseful is the innermost place that has text of its own, and is not in a dependency of the outermost place's chart.
func mostUseful(stack []place) place {
	for _, p := range slices.Backward(stack) {
		if !p.generic && strings.HasPrefix(stack[0].file.Chart+"/", p.file.Chart+"/") {
			return p
		}
	}
	return stack[0]
}

// firstLine is always in the object's own template.
func firstLine(twin *rendered) []place {
	stack := twin.stackOf(twin.node)
	return stack[:min(1, len(stack))]
}

// fieldStack is nil if the field may have come from another branch of the template than in the marked rendering.
func fieldStack(twin *rendered, object manifest.Object, field string) []place {
	node, rest := findField(twin.node, field)
	if rest != "" && field != "" && hasField(object.Fields, field) {
		return nil
	}
	if node == nil {
		return firstLine(twin)
	}
	stack := twin.stackOf(node)
	value, isLeaf := object.Fields[field]
	if len(stack) == 0 || twin.output.file.Static || !isLeaf || twin.fields()[field] == value {
		return stack
	}
	// The value differs, as a random or looked-up one does. The line still holds if no other writes that key.
	if slices.Contains(object.Random, field) && !object.LookedUp || keyCount(stack[len(stack)-1].file, node.Value) <= 1 {
		return stack
	}
	return nil
}

func keyCount(file *source, key string) (count int) {
	for line := range strings.Lines(file.Text) {
		if rest, found := strings.CutPrefix(strings.TrimLeft(line, ` -"'`), key); found && strings.HasPrefix(strings.TrimLeft(rest, `"'`), ":") {
			count++
		}
	}
	return count
}

func hasField(fields manifest.Fields, prefix string) bool {
	for path := range fields {
		if rest, found := strings.CutPrefix(path, prefix); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}

// counterpart finds an object in the marked rendering of its file. A name may be random, or shared by several objects.
func counterpart(out *output, objects manifest.Manifest, object manifest.Object) *rendered {
	if out == nil {
		return nil
	}
	kind := object.Ref.Kind()
	candidates := filter(out.objects(), func(r *rendered) bool { return r.kind == kind })
	if named := filter(candidates, func(r *rendered) bool { return r.name == object.Ref.Name() }); len(named) > 0 {
		if object.Body != nil && len(named) > 1 {
			if near := filter(named, func(r *rendered) bool { return r.namespace == object.Body.GetNamespace() }); len(near) > 0 {
				named = near
			}
		}
		return closest(named, object)[0]
	}
	// Those that no name pairs up must be as many on both sides, or else the two renderings differ in more than names.
	siblings := filter(objects, func(o manifest.Object) bool { return o.Template == object.Template && o.Ref.Kind() == kind })
	unpaired := filter(siblings, func(o manifest.Object) bool {
		return !slices.ContainsFunc(candidates, func(r *rendered) bool { return r.name == o.Ref.Name() })
	})
	candidates = filter(candidates, func(r *rendered) bool {
		return !slices.ContainsFunc(siblings, func(o manifest.Object) bool { return r.name == o.Ref.Name() })
	})
	if len(candidates) == 0 || len(candidates) != len(unpaired) {
		return nil
	}
	// Objects that differ in nothing but their names are paired in order.
	alike := closest(candidates, object)
	if len(alike) == 1 {
		return alike[0]
	}
	peers := filter(unpaired, func(o manifest.Object) bool { return slices.Equal(closest(candidates, o), alike) })
	if len(peers) != len(alike) {
		return nil
	}
	return alike[max(0, slices.IndexFunc(peers, func(o manifest.Object) bool { return o.Ref == object.Ref }))]
}

// closest lists the candidates that differ from the object in the fewest fields.
func closest(candidates []*rendered, object manifest.Object) []*rendered {
	if len(candidates) == 1 {
		return candidates
	}
	distance := func(r *rendered) int { return len(r.fields().Differences(object.Fields)) }
	least := distance(slices.MinFunc(candidates, func(a, b *rendered) int { return distance(a) - distance(b) }))
	return filter(candidates, func(r *rendered) bool { return distance(r) == least })
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
