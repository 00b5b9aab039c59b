package request

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// releaseWithUpgrades is withUpgrades for a release that a repository defines.
func (c *Check) releaseWithUpgrades(ctx context.Context, fresh *subject, pasts []*past) (all []*subject, err error) {
	all = []*subject{fresh}
	if !c.request.upgrades() {
		return all, nil
	}
	if fresh.raised, err = fresh.chart.Raised(); err != nil {
		return nil, err
	}
	for _, p := range pasts {
		s := new(*fresh)
		s.defined = new(*fresh.defined)
		s.defined.charts = maps.Clone(fresh.defined.charts)
		earlier := p.of(s.defined.Release)
		if reason := whyNoUpgrade(earlier, s.defined.Release); reason != "" {
			c.note("%s: %s, so there is nothing to upgrade from.", s.name, reason)
			continue
		}
		if err := c.loadEarlierRelease(ctx, s, earlier); err != nil {
			return nil, err
		}
		if s.obstacle == nil && slices.ContainsFunc(all, s.definesLike) {
			continue
		}
		s.nameOrigin(p.argument, all)
		if all = append(all, s); s.obstacle == nil {
			c.chooseTarget(s)
		}
	}
	return all, nil
}

// definesLike holds if another subject starts from the same chart and definition.
func (s *subject) definesLike(other *subject) bool {
	installed, definition := other.earlier, other.defined.earlier
	if installed == nil {
		installed, definition = other.chart, other.defined.Release
	}
	return other.obstacle == nil && installed.Digest == s.earlier.Digest && definition.Equal(s.defined.earlier.Deployment)
}

// chooseTarget raises the chart's version only where the engine would else see nothing new.
func (c *Check) chooseTarget(s *subject) {
	switch d := s.defined; {
	case s.earlier.Version != s.chart.Version:
		s.raised = nil
		c.note("%s: installs %s and upgrades to %s, beside a fresh install.", s.name, s.earlier.Version, s.chart.Version)
	case s.earlier.Digest == s.chart.Digest && !reflect.DeepEqual(d.earlierValues, d.values):
		s.raised = nil
		c.note("%s: installs %s with its earlier values, and upgrades to the new ones, beside a fresh install.", s.name, s.chart.Version)
	default:
		c.note("%s: the chart's version is still %s. It is raised for the upgrade, which Flux might not make otherwise.", s.name, s.chart.Version)
	}
}

// whyNoUpgrade is empty if a release of the earlier definition can exist, and would be upgraded to the present one.
func whyNoUpgrade(earlier, present *release.Release) string {
	switch {
	case earlier == nil:
		return "it is new"
	case earlier.Problem != nil:
		return "its earlier definition cannot be resolved"
	case earlier.ReleaseName != present.ReleaseName || earlier.Namespace != present.Namespace:
		return "its name or its namespace has changed, which makes it another release"
	}
	return ""
}

func (c *Check) loadEarlierRelease(ctx context.Context, s *subject, earlier *release.Release) error {
	loaded, err := earlier.Load(ctx, c.loader)
	if err != nil {
		return s.obstruct(err)
	}
	d := s.defined
	s.earlier, d.earlier, d.earlierValues = loaded.Chart, earlier, loaded.Values
	d.secrets = slices.Concat(d.secrets, earlier.Secrets)
	return nil
}
