package sourcemap

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// trace gives the lines that wrote a field of an object, which is one of objects. It is empty if the object cannot be traced.
func (m *Map) trace(objects manifest.Manifest, object manifest.Object, field string) (stack []origin) {
	if object.Template == "" {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	file := m.files[m.chart.Name+"/"+object.Template]
	if file == nil {
		return nil
	}
	if file.Static && field == "" && len(lists.Filter(objects, func(o manifest.Object) bool { return o.Template == object.Template })) == 1 {
		return firstContent(file)
	}
	for _, render := range []func(*source) *output{m.alone, m.together} {
		twin := counterpart(render(file), objects, object)
		if twin == nil {
			continue
		}
		if exact := fieldStack(twin, object, field); exact != nil {
			return exact
		}
		stack = firstLine(twin)
	}
	if len(stack) == 0 {
		return onlyObject(file, object.Ref.Kind())
	}
	return stack
}

// firstContent spares parsing a CRD's file, which may be very large.
func firstContent(file *source) []origin {
	number := 0
	for line := range strings.Lines(file.Text) {
		number++
		if line = strings.TrimSpace(strings.TrimPrefix(line, "---")); line != "" && line[0] != '#' {
			break
		}
	}
	return []origin{{file: file, line: number}}
}

// onlyObject goes by the text, for a template that renders only with a cluster. It gives the line of the kind, if only one line has it.
func onlyObject(file *source, kind string) []origin {
	lines := regexp.MustCompile(`(?m)^kind:[ \t]*["']?`+regexp.QuoteMeta(kind)+`\b`).FindAllStringIndex(file.Text, 2)
	if len(lines) != 1 {
		return []origin{{file: file}}
	}
	return []origin{{file: file, line: file.lineAt(lines[0][0])}}
}

// shown is the place to change, and then the line of the include if that is in another file.
func shown(stack []origin) []origin {
	if best := mostUseful(stack); best.file == stack[0].file {
		return []origin{best}
	}
	return []origin{mostUseful(stack), stack[0]}
}

func (p origin) fill(location result.Location) result.Location {
	location.File, location.Packed, location.Line, location.Text = p.file.Path, p.file.Packed, p.line, p.file.lineText(p.line)
	return location
}

// mostUseful is the innermost place that has text of its own, and is not in a dependency of the outermost place's chart.
func mostUseful(stack []origin) origin {
	for _, p := range slices.Backward(stack) {
		if !p.generic && strings.HasPrefix(stack[0].file.Chart+"/", p.file.Chart+"/") {
			return p
		}
	}
	return stack[0]
}

// firstLine is always in the object's own template.
func firstLine(twin *rendered) []origin {
	stack := twin.stackOf(twin.node)
	return stack[:min(1, len(stack))]
}

// fieldStack is nil if the field may have come from another branch of the template than in the marked rendering.
func fieldStack(twin *rendered, object manifest.Object, field string) []origin {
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
	// The value differs, as a random or looked-up one does. The line holds for a random one, and if no other writes that key.
	if slices.Contains(object.Random, field) || keyCount(stack[len(stack)-1].file, node.Value) <= 1 {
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
	if named := out.named()[manifest.Short(object.Ref)]; len(named) > 0 {
		if object.Body != nil && len(named) > 1 {
			if near := lists.Filter(named, func(r *rendered) bool { return r.namespace == object.Body.GetNamespace() }); len(near) > 0 {
				named = near
			}
		}
		return closest(named, object)[0]
	}
	// Those that no name pairs up must be as many on both sides, or else the two renderings differ in more than names.
	var unpaired manifest.Manifest
	paired := map[string]bool{}
	for i := range objects {
		switch o := &objects[i]; {
		case o.Template != object.Template || o.Ref.Kind() != kind:
		case len(out.named()[manifest.Short(o.Ref)]) > 0:
			paired[o.Ref.Name()] = true
		default:
			unpaired = append(unpaired, *o)
		}
	}
	candidates := lists.Filter(out.objects(), func(r *rendered) bool { return r.kind == kind && !paired[r.name] })
	if len(candidates) == 0 || len(candidates) != len(unpaired) {
		return nil
	}
	// Comparing each with each is for a few. Many come from a range, in its order.
	const few = 20
	if len(candidates) > few {
		return candidates[max(0, slices.IndexFunc(unpaired, func(o manifest.Object) bool { return o.Ref == object.Ref }))]
	}
	// Objects that differ in nothing but their names are paired in order.
	alike := closest(candidates, object)
	if len(alike) == 1 {
		return alike[0]
	}
	peers := lists.Filter(unpaired, func(o manifest.Object) bool { return slices.Equal(closest(candidates, o), alike) })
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
	return lists.Filter(candidates, func(r *rendered) bool { return distance(r) == least })
}
