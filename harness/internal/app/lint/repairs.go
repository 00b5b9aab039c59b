package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/repair"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// NameRepairs makes the fix of an error of rendering an edit with which the template renders, if a small one does. The report is Report's.
func NameRepairs(prepared *request.Prepared, found *result.Report) {
	known := map[string]string{}
	for i, t := range trial.Share(prepared.Options, prepared.Trials) {
		for at, step := range found.Runs[i].Steps {
			index := slices.IndexFunc(step.Findings, IsOfRendering)
			if index < 0 || len(step.Findings[index].Locations) == 0 {
				continue
			}
			f := &step.Findings[index]
			key := fmt.Sprint(t.Script.Name, f.Locations[0].File, f.Locations[0].Line)
			if _, isKnown := known[key]; !isKnown {
				known[key] = repairOf(prepared.Deploying(t, at))
			}
			f.Fix = cmp.Or(known[key], f.Fix)
		}
	}
}

// IsOfRendering holds for the finding that the chart under test does not render.
func IsOfRendering(f result.Finding) bool {
	return len(f.Objects) == 0 && f.Severity == result.Error && f.ID == apply.InvalidManifestID && !f.Earlier
}

// repairOf is empty if no edit was found.
func repairOf(renderer render.Renderer) string {
	_, err := renderer.Draw(0)
	if err == nil {
		return ""
	}
	if facts.RenderFaultOf(err) == facts.ChartAsks && repair.StopsOnLookup(renderer.SourceMap(), err.Error()) {
		return "the chart stops because lookup finds nothing. Under Helm and Flux, create that object first. Under Argo CD and helm template, " +
			"lookup never finds anything: remove that check, or let a value turn it off."
	}
	server := apiserver.New(renderer.Cluster.Kubernetes, renderer.AllCRDs())
	edits := repair.Find(renderer.SourceMap(), err.Error(), func(objects manifest.Manifest) bool {
		return !slices.ContainsFunc(objects, func(o manifest.Object) bool { return len(server.Review(o).Issues) > 0 })
	})
	if len(edits) == 0 {
		return ""
	}
	var steps []string
	for _, alike := range lists.Group(edits, func(edit repair.Edit) string { return edit.What }) {
		places := lists.Map(alike, func(edit repair.Edit) string { return fmt.Sprintf("%s:%d", edit.Path, edit.Line) })
		steps = append(steps, fmt.Sprintf("at %s, %s.", words.List(places), alike[0].What))
	}
	reasons := lists.Unique(lists.Map(edits, func(edit repair.Edit) string { return edit.Why }))
	return fmt.Sprintf("%s %s With that, the template renders.", strings.Join(steps, " Also, "), strings.Join(reasons, " "))
}
