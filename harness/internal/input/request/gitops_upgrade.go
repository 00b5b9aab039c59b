package request

import (
	"context"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// releaseOrigins are the commits at which a repository may have defined a release.
func (c *Prepared) releaseOrigins(ctx context.Context, pasts []*past) (origins []origin) {
	for _, p := range pasts {
		origins = append(origins, origin{p.argument, func(s *subject) error { return c.findEarlierRelease(ctx, s, p) }})
	}
	return origins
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

func (c *Prepared) findEarlierRelease(ctx context.Context, s *subject, p *past) error {
	d := new(*s.defined) // the fresh subject keeps its own
	s.defined, d.charts = d, maps.Clone(d.charts)
	earlier := p.of(d.Release)
	if reason := whyNoUpgrade(earlier, d.Release); reason != "" {
		c.Note("%s: %s, so there is nothing to upgrade from.", s.name, reason)
		return nil
	}
	loaded, err := earlier.Load(ctx, c.loader)
	if err != nil {
		return s.obstruct(err)
	}
	s.earlier, d.earlier, d.earlierValues = loaded.Chart, earlier, loaded.Values
	d.secrets = slices.Concat(d.secrets, earlier.Secrets)
	return nil
}
