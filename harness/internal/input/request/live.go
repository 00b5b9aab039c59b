package request

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// addLive adds the upgrade of the live release to a subject's chart, by each Helm.
func (c *Prepared) addLive(ctx context.Context, s *subject) (err error) {
	standing := c.Request.Live
	stored := standing.Deployed
	s.name, s.origin = standing.Name, stored.Chart.Metadata.Version
	// Only an upgrade that reuses values reads this chart, for its defaults.
	if s.earlier, err = s.chart.WithDefaults(stored.Chart.Values); err != nil {
		return err
	}
	s.live = &script.Live{
		Version: stored.Chart.Metadata.Version, Revision: standing.Latest, Manifest: standing.Manifest,
		IsServerSide: stored.ApplyMethod == "ssa", APIVersions: standing.APIVersions,
	}
	if name := stored.Chart.Metadata.Name; name != s.chart.Name {
		c.Note("Warning: the release %s is of the chart %s, and not of %s.", s.name, name, s.chart.Name)
	}
	if standing.Owner != "" {
		c.Note("Warning: HelmRelease %s manages this release. This is the plan of a helm command, which Flux would undo.", standing.Owner)
	}
	if len(c.files)+len(c.settings) == 0 {
		s.storedValues = stored.Config
		c.Note("No values were given, so the release keeps its own, as in helm upgrade.")
	}
	choices := registry.Choose([]string{string(engine.Helm3), string(engine.Helm4)}, nil)
	if len(c.Options.Engines) > 0 {
		choices = c.engines("")
	}
	if at := slices.IndexFunc(choices, func(choice registry.Choice) bool { return !registry.Semantics(choice.ID).RollsBack() }); at >= 0 {
		return fmt.Errorf("--live plans a helm upgrade, so it cannot go with the engine %s", choices[at].Listed)
	}
	if err := c.readLiveObjects(ctx, s, choices[0].ID); err != nil {
		return err
	}
	for _, choice := range choices {
		if err := c.addTrial(s, "", choice); err != nil {
			return err
		}
		if t := &c.Trials[len(c.Trials)-1]; standing.Pending != nil && t.Skipped == "" {
			t.Refusal = &trial.Refusal{Finding: analysis.Pending(*standing.Pending), Action: result.Upgrade}
		}
	}
	return nil
}

// readLiveObjects renders the chart in between, since only then is it known which other kinds to look for.
func (c *Prepared) readLiveObjects(ctx context.Context, s *subject, id engine.ID) (err error) {
	standing := c.Request.Live
	if s.live.Objects, err = standing.Objects(ctx, nil); err != nil {
		return err
	}
	tree, err := c.values(s.storedValues, s.rules(c.config.Rules, "", id))
	if err != nil {
		return err
	}
	release := chart.Release{Name: standing.Name, Namespace: standing.Namespace, Chart: s.chart, Revision: standing.Latest + 1}
	if release.Values, err = chart.NewValues(tree); err != nil {
		return err
	}
	c.Cluster.Objects = s.live.Objects
	rendered, _ := registry.Renderer(id, release, c.Cluster).Draw(0) // the trials say why it does not render
	known := standing.Manifest.ByRef()
	if slices.ContainsFunc(rendered, func(o manifest.Object) bool { return known[o.Ref].Ref == "" }) {
		s.live.Objects, err = standing.Objects(ctx, rendered)
	}
	c.Cluster.Objects = s.live.Objects
	return err
}
