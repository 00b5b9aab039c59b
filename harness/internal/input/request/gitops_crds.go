package request

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/input/crds"
	"github.com/seatrial/seatrial/harness/internal/input/gitops"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
)

// offer is a CRD or a class that a GitOps repository has, wherever it applies it.
type offer struct {
	manifest.Object
	// origin names its file or its release.
	origin string
	// release is nil for a file. fetched marks one whose chart is at hand only because it is checked too.
	release *release.Release
	fetched bool
}

// offers lists those of the repository's files, and of each release whose chart can be had with no further request.
func (c *Prepared) offers(ctx context.Context, repo repository, found *gitops.Found, chosen []*release.Release) (all []offer) {
	add := func(objects manifest.Manifest, from offer) {
		for _, from.Object = range objects {
			all = append(all, from)
		}
	}
	// What cannot be read offers nothing. If a release needs it, that release's own trials say why.
	for _, file := range found.CRDFiles {
		objects, _ := crdsIfMentioned(file)
		add(objects, offer{origin: repo.workspace.Show(file)})
	}
	local := source.NewLoader(source.Options{Offline: true})
	for _, r := range slices.Concat(found.Releases, found.Others) {
		if r.Problem != nil {
			continue
		}
		var loaded release.Loaded
		if r.Chart.IsOnDisk() {
			loaded, _ = r.Load(ctx, local)
		}
		fetched := loaded.Chart == nil
		if fetched && slices.Contains(chosen, r) && !c.skipsAll(r) {
			loaded, _ = c.load(ctx, r)
		}
		if loaded.Chart != nil {
			rendered := c.renderDefined(r, loaded)
			objects, _ := crds.Among(rendered)
			objects = append(objects, lists.Filter(rendered, func(o manifest.Object) bool { return release.IsClass(o.Ref.Kind()) })...)
			add(objects, offer{origin: "release " + r.Name, release: r, fetched: fetched})
		}
	}
	return all
}

// borrow gives a release the CRDs and the classes from elsewhere in the repository that it needs, and that none of the known objects is.
func (c *Prepared) borrow(s *subject, rendered, known manifest.Manifest) {
	d := s.defined
	defined := lists.Map(slices.Concat(rendered, known, c.crds).CRDs(), manifest.Object.Defines)
	kinds := lists.Unique(lists.Map(rendered, func(o manifest.Object) schema.GroupKind { return o.Body.GroupVersionKind().GroupKind() }))
	var borrowed manifest.Manifest
	for _, kind := range kinds {
		if !manifest.IsCustomGroup(kind.Group) || slices.Contains(defined, kind) {
			continue
		}
		offers := lists.Filter(c.offered(), func(crd offer) bool {
			return crd.IsCRD() && crd.Defines() == kind && (crd.release == nil || mayPrecede(crd.release, d.Release))
		})
		if len(offers) == 0 {
			continue
		}
		first := offers[0]
		differs := func(other offer) bool { return !reflect.DeepEqual(other.Mapping("spec"), first.Mapping("spec")) }
		if other, disagree := lists.First(offers, differs); disagree {
			c.Note("The CRDs of %s in %s and %s differ, so neither is used. Choose one with --crds.", kind.Kind, first.origin, other.origin)
			continue
		}
		c.Notes = lists.Unique(c.Notes, []string{fmt.Sprintf("The CRD of %s is taken from %s.", kind.Kind, first.origin)})
		if borrowed = append(borrowed, first.Object); first.fetched {
			d.lenders = append(d.lenders, first.release.Name)
		}
	}
	for _, ref := range release.ClassesOf(slices.Concat(rendered, known)) {
		if _, isBeside := d.Neighbor(ref, ""); isBeside {
			continue
		}
		if class, isOffered := lists.First(c.offered(), func(class offer) bool { return class.Ref == ref }); isOffered {
			c.Note("%s is taken from %s.", ref, class.origin)
			borrowed = append(borrowed, manifest.New(&unstructured.Unstructured{Object: release.StandInFor(class.Body)}, ""))
		}
	}
	if len(borrowed) > 0 {
		d.prerequisites = append(d.prerequisites, scenario.Apply{Manifests: asManifests(borrowed)})
	}
}

// mayPrecede is false for a release that waits for the other, and for one of the same chart, which is most likely for another cluster.
func mayPrecede(r, other *release.Release) bool {
	return r.Chart.Shown != other.Chart.Shown && !slices.Contains(r.Prerequisites(), other)
}
