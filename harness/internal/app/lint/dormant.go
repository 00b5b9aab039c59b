package lint

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// mostWakings bounds the renderings for one missing object.
const mostWakings = 16

var ofMissingObjects = []string{"needs-missing-object", "needs-deleted-object", "dangling-reference"}

// dormant says with which value the chart would render the object that a finding misses. It is empty if none does.
func (s switchFinder) dormant(run result.Run, step result.Step, f result.Finding) string {
	if !slices.Contains(ofMissingObjects, f.ID) || !f.Counts() || f.With != nil || s.prepared.Request.Plans {
		return ""
	}
	missing, isMissing := lists.First(f.Objects, func(ref timeline.Ref) bool { return !slices.Contains(step.Rendered, ref) })
	t, hasTrial := lists.First(s.prepared.Trials, func(t request.Trial) bool { return t.Script.Name == run.Scenario && t.Obstacle() == nil })
	if !isMissing || !hasTrial {
		return ""
	}
	key := fmt.Sprintln(run.Scenario, missing)
	if _, isKnown := s.wakings[key]; !isKnown {
		s.wakings[key] = waking(s.prepared.Upgrading(t), manifest.Short(missing))
	}
	return s.wakings[key]
}

func waking(renderer render.Renderer, missing timeline.Ref) string {
	values, err := renderer.MergedValues()
	if _, isRendered := rendered(renderer, missing); err != nil || isRendered {
		return ""
	}
	templates := renderer.SourceMap().Writing(missing.Kind())
	deciding := lists.Filter(flow.Of(renderer.Chart).Values, func(value *flow.Value) bool {
		decides := slices.ContainsFunc(value.Decides, func(b *flow.Branch) bool { return len(lists.Common(b.Templates, templates)) > 0 })
		isSwitch := slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return use.Kind == flow.Switch })
		return (decides || isSwitch) && !slices.ContainsFunc(value.Path.Steps(), func(step flow.Step) bool { return step.Each })
	})
	// The outermost condition of a template most often decides whether it renders at all.
	slices.SortStableFunc(deciding, func(a, b *flow.Value) int { return firstLine(a, templates) - firstLine(b, templates) })
	deciding = deciding[:min(len(deciding), mostWakings)]
	// Each value alone, and then all of one condition together.
	tries := lists.Map(deciding, func(value *flow.Value) []*flow.Value { return []*flow.Value{value} })
	for _, together := range lists.Group(deciding, func(value *flow.Value) int { return firstLine(value, templates) }) {
		if len(together) > 1 && firstLine(together[0], templates) != math.MaxInt32 {
			tries = append(tries, together)
		}
	}
	for _, together := range tries {
		if advice := wakingBy(renderer, values, together, missing); advice != "" {
			return advice
		}
	}
	return ""
}

// wakingBy turns one value over. Of several, it turns on those that are off.
func wakingBy(renderer render.Renderer, values map[string]any, together []*flow.Value, missing timeline.Ref) string {
	var conditions, alike []string
	for _, value := range together {
		keys := lists.Map(value.Path.Steps(), func(step flow.Step) string { return step.Key })
		address := chart.AddressOf(keys...)
		given, _ := address.In(values)
		other, state := opposite(given)
		if state == "" || len(together) > 1 && (state == "false" || state == "empty") {
			continue
		}
		renderer, conditions = with(renderer, keys, other), append(conditions, fmt.Sprintf("%s is %s", address, state))
		parent, _ := address[:len(address)-1].In(values)
		siblings, _ := parent.(map[string]any)
		if near, edits := suggest.Nearest(keys[len(keys)-1], slices.Sorted(maps.Keys(siblings))); near != "" && edits <= 2 && near != keys[len(keys)-1] && given == nil {
			alike = append(alike, near)
		}
	}
	if len(conditions) == 0 {
		return ""
	}
	object, isRendered := rendered(renderer, missing)
	if !isRendered {
		return ""
	}
	advice := "Make it so, or put the object and its use under one condition."
	if len(alike) > 0 {
		advice = fmt.Sprintf("The values have %s there: correct the condition, if that is meant.", words.List(alike))
	}
	return fmt.Sprintf("%s renders %s only if %s. %s", object.Template, missing, words.List(conditions), advice)
}

func firstLine(value *flow.Value, templates []string) int {
	first := math.MaxInt32
	for _, branch := range value.Decides {
		if slices.Contains(templates, branch.File) {
			first = min(first, branch.Line)
		}
	}
	return first
}

// opposite gives a value that a condition takes the other way, and says what it is. The words are empty for a list, a map or a number.
func opposite(value any) (other any, words string) {
	switch value := value.(type) {
	case bool:
		return !value, fmt.Sprint(!value)
	case nil:
		return "true", "set"
	case string:
		if value == "" {
			return "true", "set"
		}
		return "", "empty"
	}
	return nil, ""
}

// with leaves the renderer as it is if its values cannot take the key.
func with(renderer render.Renderer, keys []string, value any) render.Renderer {
	if values, err := request.Assign(keys, value).Over(renderer.Values); err == nil {
		renderer.Values = values
	}
	return renderer
}

func rendered(renderer render.Renderer, ref timeline.Ref) (manifest.Object, bool) {
	objects, _ := renderer.Draw(0) // values with which the chart fails give nothing
	return lists.First(objects, func(o manifest.Object) bool { return manifest.Short(o.Ref) == ref })
}
