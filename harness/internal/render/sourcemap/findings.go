package sourcemap

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Traced is rendered objects, and the map of the release that they came from. Sources is nil if there is no chart.
type Traced struct {
	Objects manifest.Manifest
	Sources *Map
}

// Locate is a copy of a step's findings whose locations have their lines. An object that the step lacks is looked for in the earlier renderings.
// A finding with no location gets that of the error of rendering that it quotes, if it quotes one.
//
// A location gets the line that wrote its field. For a field that the object lacks, that is the line of the nearest parent.
// Where the field cannot be traced it is the object's first line, and where the object cannot, the location stays as it is.
// A field that a named template wrote is located there, unless that template belongs to a dependency or has no text of its own.
// The line of the include then follows as a location of its own.
func Locate(findings []result.Finding, step Traced, earlier ...Traced) (located []result.Finding) {
	if len(findings) == 0 {
		return findings
	}
	// Lines are an aid. A template that the tracer does not foresee must not cost anyone a result.
	defer func() {
		if recover() != nil {
			located = findings
		}
	}()
	var renderings []rendering
	for _, traced := range append([]Traced{step}, earlier...) {
		renderings = append(renderings, indexed(traced))
	}
	renderings[0].prepare(findings)
	located = slices.Clone(findings)
	for i, finding := range findings {
		located[i].Locations = nil
		if len(finding.Locations) == 0 && step.Sources != nil {
			located[i].Locations = step.Sources.locateError(strings.Join(append([]string{finding.Message}, finding.Evidence...), "\n"))
		}
		for _, asked := range finding.Locations {
			for _, found := range locateIn(renderings, asked) {
				isSame := func(other result.Location) bool {
					return other.File == found.File && other.Line == found.Line && other.Object == found.Object
				}
				if !slices.ContainsFunc(located[i].Locations, isSame) {
					located[i].Locations = append(located[i].Locations, found)
				}
			}
		}
	}
	return located
}

func locateIn(renderings []rendering, location result.Location) []result.Location {
	for i, r := range renderings {
		object, known := r.find(location)
		if !known || r.Sources == nil || location.Line > 0 {
			continue
		}
		stack := r.Sources.trace(r.Objects, object, location.Field)
		if len(stack) == 0 {
			break
		}
		isSecretData := object.Ref.Kind() == "Secret" && dataField.MatchString(location.Field)
		var found []result.Location
		for _, p := range shown(stack) {
			at := p.fill(location)
			at.Text = p.quotable(isSecretData || p.writesSecretData())
			at.Earlier = i > 0 && !renderings[0].Sources.has(p.file)
			found = append(found, at)
		}
		return found
	}
	return []result.Location{location}
}

// rendering finds an object without a search.
type rendering struct {
	Traced
	positions map[timeline.Ref][]int
}

func indexed(traced Traced) rendering {
	r := rendering{traced, make(map[timeline.Ref][]int, len(traced.Objects))}
	for i := range traced.Objects {
		r.positions[traced.Objects[i].Ref] = append(r.positions[traced.Objects[i].Ref], i)
	}
	return r
}

// find takes, of several objects with one name, the first that has the field.
func (r rendering) find(location result.Location) (manifest.Object, bool) {
	alike := r.positions[location.Object]
	if len(alike) == 0 {
		return manifest.Object{}, false
	}
	if len(alike) > 1 {
		alike = alike[max(0, slices.IndexFunc(alike, func(i int) bool { return hasField(r.Objects[i].Fields, location.Field) })):]
	}
	return r.Objects[alike[0]], true
}

// prepare has the templates of all the findings rendered at once, since each rendering parses every named template again.
func (r rendering) prepare(findings []result.Finding) {
	var templates []string
	for _, finding := range findings {
		for _, location := range finding.Locations {
			if object, known := r.find(location); known && object.Template != "" && location.Line == 0 {
				templates = append(templates, object.Template)
			}
		}
	}
	if slices.Sort(templates); r.Sources != nil && len(templates) > 0 {
		r.Sources.prepare(slices.Compact(templates))
	}
}
