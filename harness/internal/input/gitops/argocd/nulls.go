package argocd

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

// A null among a definition's values removes a default of the chart. The API server keeps it,
// but a client-side apply drops it on the way there, and so does an ApplicationSet's template.

// applyAsClient drops the nulls from the definitions that an Application applies, unless it sends them whole.
func (r *resolver) applyAsClient(app application, objects []checkout.Object) {
	for _, object := range objects {
		own := strings.Split(object.GetAnnotations()["argocd.argoproj.io/sync-options"], ",")
		sendsWhole := slices.ContainsFunc(slices.Concat(app.SyncPolicy.SyncOptions, own), func(option string) bool {
			option = strings.TrimSpace(option)
			return option == "ServerSideApply=true" || option == "Replace=true"
		})
		if kind := object.Meant(); !sendsWhole && kind != nil && kind.LeadsToReleases() && dropNullValues(object.Object, false) {
			r.workspace.Note("Warning: %s loses the nulls among its values, since %s applies it without ServerSideApply=true.", object, app.definition)
		}
	}
}

// dropNullValues changes a tree below each values and valuesObject, and reports whether there was a null.
func dropNullValues(tree any, inValues bool) (dropped bool) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			dropped = dropNullValues(item, inValues) || dropped
		}
	case map[string]any:
		before := len(tree)
		maps.DeleteFunc(tree, func(_ string, value any) bool { return inValues && value == nil })
		dropped = len(tree) < before
		for key, value := range tree {
			dropped = dropNullValues(value, inValues || key == "values" || key == "valuesObject") || dropped
		}
	}
	return dropped
}
