package flux

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// adjust leaves out the CRDs and hooks that the settings turn off, and post-renders the rest.
func adjust(id engine.ID, release chart.Release, objects manifest.Manifest) (manifest.Manifest, error) {
	spec, err := configured(id.Options, release.Settings)
	if err != nil {
		return nil, err
	}
	// An upgrade that skips them leaves in place what the install created.
	lacksCRDs := spec.Install.CRDs == helmv2.Skip && (release.Revision <= 1 || spec.Upgrade.CRDs == helmv2.Skip)
	adjusted := slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return o.FromCRDs && lacksCRDs })
	if len(spec.PostRenderers) > 0 || spec.CommonMetadata != nil {
		if adjusted, err = postRenderEach(release.Settings, postRenderStrategy(id, spec), adjusted); err != nil {
			return nil, err
		}
	}
	return withoutDisabledHooks(&helmv2.HelmRelease{Spec: spec}, adjusted), nil
}

func withoutDisabledHooks(own *helmv2.HelmRelease, objects manifest.Manifest) (kept manifest.Manifest) {
	disabled := map[string]bool{
		"install": own.GetInstall().DisableHooks, "upgrade": own.GetUpgrade().DisableHooks,
		"rollback": own.GetRollback().DisableHooks, "delete": own.GetUninstall().DisableHooks,
	}
	for _, o := range objects {
		events := slices.DeleteFunc(slices.Clone(o.HelmHooks), func(event string) bool {
			_, action, _ := strings.Cut(event, "-")
			return disabled[action]
		})
		if len(events) > 0 || len(o.HelmHooks) == 0 {
			o.HelmHooks = events
			kept = append(kept, o)
		}
	}
	return kept
}

func postRenderEach(settings chart.Settings, strategy helmv2.PostRenderStrategy, objects manifest.Manifest) (manifest.Manifest, error) {
	var untouched, together, apart manifest.Manifest
	for _, o := range objects {
		switch hook := len(o.HelmHooks) > 0; {
		case o.FromCRDs, hook && strategy == helmv2.PostRenderStrategyNoHooks:
			untouched = append(untouched, o)
		case hook && strategy == helmv2.PostRenderStrategySeparate:
			apart = append(apart, o)
		default:
			together = append(together, o)
		}
	}
	edit := func(text string) (string, error) { return PostRender(settings, text) }
	together, err := postRenderObjects(together, edit)
	if err != nil {
		return nil, err
	}
	apart, err = postRenderObjects(apart, edit)
	return slices.Concat(untouched, together, apart), err
}

// Kustomize edits a rendered chart by the Kustomizations of its settings, whatever the engine.
func Kustomize(settings chart.Settings, objects manifest.Manifest) (manifest.Manifest, error) {
	if settings.Kustomizations == nil {
		return objects, nil
	}
	var all []json.RawMessage
	if err := json.Unmarshal(settings.Kustomizations, &all); err != nil {
		return nil, err
	}
	isCRD := func(o manifest.Object) bool { return o.FromCRDs }
	edited, err := postRenderObjects(slices.DeleteFunc(slices.Clone(objects), isCRD), func(rendered string) (_ string, err error) {
		text := []byte(rendered)
		for _, edits := range all {
			if text, err = kustomize(edits, text); err != nil {
				return "", fmt.Errorf("kustomize: %w", err)
			}
		}
		return string(text), nil
	})
	return append(lists.Filter(objects, isCRD), edited...), err
}

// postRenderObjects keeps what is known of each object's template.
func postRenderObjects(objects manifest.Manifest, edit func(string) (string, error)) (manifest.Manifest, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	var text strings.Builder
	for _, o := range objects {
		document, err := json.Marshal(o.Body.Object)
		if err != nil {
			return nil, err
		}
		text.WriteString("---\n" + string(document) + "\n")
	}
	if _, err := SetMetadata([]byte(text.String()), helmv2.CommonMetadata{}); err != nil {
		return objects, nil //nolint:nilerr // Kustomize refuses the chart itself, which a rule explains
	}
	patched, err := edit(text.String())
	if err != nil {
		return nil, err
	}
	after, err := manifest.Parse(patched, "")
	if err != nil {
		return nil, err
	}
	for i, o := range after {
		was := sourceOf(o, i, objects, len(after))
		if was.Body != nil && reflect.DeepEqual(was.Body.Object, o.Body.Object) {
			after[i] = was
			continue
		}
		after[i].Template, after[i].Random, after[i].LookedUp, after[i].NamedByRevision = was.Template, was.Random, was.LookedUp, was.NamedByRevision
	}
	return after, nil
}

// sourceOf finds what the object at a place of Kustomize's output was before. Kustomize keeps the order, and a patch may rename or delete.
func sourceOf(o manifest.Object, place int, before manifest.Manifest, left int) manifest.Object {
	if left == len(before) {
		return before[place]
	}
	for _, was := range before[min(place, len(before)):] {
		if was.Body.GetKind() == o.Body.GetKind() && was.Body.GetName() == o.Body.GetName() && was.Body.GetNamespace() == o.Body.GetNamespace() {
			return was
		}
	}
	return manifest.Object{}
}
