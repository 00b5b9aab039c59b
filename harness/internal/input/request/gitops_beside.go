package request

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// changesBeside reports whether something has changed that a release needs and does not hold.
// It fetches the release's chart only if such an object of its namespace has changed.
func (c *Prepared) changesBeside(ctx context.Context, r, earlier *release.Release, p *past) bool {
	dependencies := func(r *release.Release) []string {
		return lists.Map(r.DependsOn, func(other *release.Release) string { return other.Definition.ID() })
	}
	if !slices.Equal(dependencies(r), dependencies(earlier)) {
		return true
	}
	changed, _ := p.beside.Get([2]*release.Neighbors{r.Neighbors, earlier.Neighbors}, func() (map[string][]timeline.Ref, error) {
		return r.Neighbors.ChangedSince(earlier.Neighbors), nil
	})
	near := slices.Concat(changed[r.Namespace], changed[""])
	if len(near) == 0 || c.skipsAll(r) {
		return false
	}
	loaded, err := c.load(ctx, r)
	if err != nil {
		values := fmt.Sprint(r.Values, r.Parameters)
		return slices.ContainsFunc(near, func(ref timeline.Ref) bool { return strings.Contains(values, ref.Name()) })
	}
	return slices.ContainsFunc(c.renderDefined(r, loaded), func(o manifest.Object) bool {
		return len(lists.Common(near, slices.Concat(o.Needs, o.ReadsAtStart))) > 0
	})
}

// supplyAcross gives the install what the repository had beside the release, and the upgrade what has changed of that.
func (c *Prepared) supplyAcross(s *subject, rendered manifest.Manifest) error {
	d := s.defined
	then, err := d.earlier.Needs(rendered)
	if err != nil {
		return err
	}
	now, err := d.Needs(rendered)
	if err != nil {
		return err
	}
	var first, changed []release.Needed
	for _, needed := range now {
		old, existed := lists.First(then, needed.IsLike)
		switch {
		case !existed || needed.Ref.Kind() == "PersistentVolumeClaim" || release.IsClass(needed.Ref.Kind()):
			first = append(first, needed) // it is there before anything needs it, and cannot be changed
		case !reflect.DeepEqual(old.Body, needed.Body):
			first, changed = append(first, old), append(changed, needed)
		default:
			first = append(first, needed)
		}
	}
	for _, old := range lists.Filter(then, func(old release.Needed) bool { return !slices.ContainsFunc(now, old.IsLike) }) {
		first = append(first, old)
		if isPods := slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount"}, old.Ref.Kind()); isPods && old.IsBeside() &&
			release.WhyNotDeleted(old.From, d.past.appliedNow) == "" {
			d.beforeUpgrade = append(d.beforeUpgrade, checkconfig.Action{Delete: &scenario.Target{Object: string(old.Ref)}})
		}
	}
	if apply, isNeeded := c.applying(s, first, ""); isNeeded {
		d.prerequisites = append(d.prerequisites, apply)
	}
	if apply, isNeeded := c.applying(s, changed, ""); isNeeded {
		d.beforeUpgrade = append(d.beforeUpgrade, checkconfig.Action{Apply: &apply})
	}
	return nil
}

// applying is the action that supplies some objects. It notes where each is defined.
func (c *Prepared) applying(s *subject, needs []release.Needed, namespace string) (_ scenario.Apply, isNeeded bool) {
	d, apply := s.defined, scenario.Apply{Namespace: namespace}
	var unknown []string
	for _, needed := range needs {
		if apply.Manifests = append(apply.Manifests, needed.Body); needed.HasPlaceholders {
			unknown = append(unknown, string(needed.Ref))
		}
		if needed.From.File != "" {
			d.beside[needed.Ref] = d.placeOfObject(needed.From, needed.Ref)
		}
	}
	if len(unknown) > 0 {
		c.Note("%s: placeholders stand for the encrypted or external values of %s.", s.name, strings.Join(unknown, ", "))
	}
	return apply, len(needs) > 0
}

// appliedIn indexes what a repository applies, to find an earlier object's successor.
func appliedIn(objects []checkout.Object) release.Applied {
	byID := map[string]checkout.Object{}
	for _, o := range objects {
		byID[o.Entry+" "+o.ID()] = o
	}
	return func(earlier checkout.Object) (checkout.Object, bool) {
		o, isThere := byID[earlier.Entry+" "+earlier.ID()]
		return o, isThere
	}
}
