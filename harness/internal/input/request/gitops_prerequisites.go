package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
)

// addPrerequisites puts before a release those that it depends on, and before each of them the objects that its pods need.
func (c *Prepared) addPrerequisites(ctx context.Context, s *subject) error {
	d := s.defined
	var earlier manifest.Manifest
	for _, needed := range d.Prerequisites() {
		loaded, err := release.Loaded{}, needed.Problem
		if err == nil {
			loaded, err = c.load(ctx, needed)
		}
		if err != nil {
			c.Note("Warning: %s is checked without %s, which it depends on: %v.", s.name, needed.Name, err)
			continue
		}
		namespace := needed.Namespace
		if namespace == d.Namespace {
			namespace = "" // --namespace and a rule move both
		}
		objects := c.renderDefined(needed, loaded)
		earlier = append(earlier, objects...)
		if err := c.supply(s, needed, objects, namespace); err != nil {
			return fmt.Errorf("it depends on %s: %w", needed.Name, err)
		}
		key := "(the chart of " + needed.Name + ")"
		d.charts[source.Ref{Chart: key}], d.secrets = loaded.Chart, append(d.secrets, needed.Secrets...)
		d.prerequisites = append(d.prerequisites, scenario.Apply{Chart: key, Release: needed.ReleaseName, Namespace: namespace, Values: loaded.Values})
	}
	rendered := c.renderDefined(d.Release, release.Loaded{Chart: s.chart, Values: d.values})
	d.podSecurity = c.podSecurityOf(d.Release, rendered)
	if d.earlier == nil {
		c.borrow(s, rendered, slices.Concat(earlier, d.CRDsFor(rendered)))
		return c.supply(s, d.Release, rendered, "")
	}
	// What only the earlier release needs may have gone from the repository. What only it renders is the upgrade's to delete.
	rendered = slices.Concat(rendered, c.renderDefined(d.earlier, release.Loaded{Chart: s.earlier, Values: d.earlierValues}))
	c.borrow(s, rendered, slices.Concat(earlier, d.CRDsFor(rendered), d.earlier.CRDsFor(rendered)))
	return c.supplyAcross(s, rendered)
}

func (c *Prepared) supply(s *subject, owner *release.Release, rendered manifest.Manifest, namespace string) error {
	needs, err := owner.Needs(rendered)
	if apply, isNeeded := c.applying(s, needs, namespace); isNeeded {
		s.defined.prerequisites = append(s.defined.prerequisites, apply)
	}
	return err
}

// renderDefined renders a release as its own engine would install it, with the values of the flags over its own.
// It is nil if that fails: the release's own trials say why.
func (c *Prepared) renderDefined(r *release.Release, loaded release.Loaded) manifest.Manifest {
	tree, treeErr := c.values(loaded.Values, nil)
	values, valuesErr := chart.NewValues(tree)
	renderer := trial.FirstInstall(engine.ParseID(string(r.Tool)), chart.Release{
		Name: r.ReleaseName, Namespace: r.Namespace, Chart: loaded.Chart, Values: values, Settings: r.Settings,
		SkipSchema: r.SkipSchema || c.Options.SkipSchemaValidation,
	}, c.Cluster)
	if treeErr != nil || valuesErr != nil || renderer.Vet() != nil {
		return nil
	}
	objects, _ := renderer.Objects(0)
	return objects
}
