package lint

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// schemalessNote names the kinds that had no schema. It is empty if there are none, or if one finding names them all.
func schemalessNote(kinds []schema.GroupVersionKind, runs []result.Run) string {
	namesAll := func(f result.Finding) bool {
		named := lists.Map(f.Objects, timeline.Ref.Kind)
		isLeftOut := func(kind schema.GroupVersionKind) bool { return !slices.Contains(named, kind.Kind) }
		return f.ID == apply.MissingCRD && f.Counts() && !slices.ContainsFunc(kinds, isLeftOut)
	}
	tells := func(run result.Run) bool {
		return slices.ContainsFunc(run.Steps, func(step result.Step) bool { return slices.ContainsFunc(step.Findings, namesAll) })
	}
	if len(kinds) == 0 || slices.ContainsFunc(runs, tells) {
		return ""
	}
	names := slices.Compact(slices.Sorted(slices.Values(lists.Map(kinds, facts.KindName))))
	note := fmt.Sprintf("No schema for %s, so only the metadata was checked.", words.List(names))
	if slices.ContainsFunc(kinds, func(kind schema.GroupVersionKind) bool { return manifest.IsCustomGroup(kind.Group) }) {
		note += " Give valid CRDs with --crds."
	}
	return note
}
