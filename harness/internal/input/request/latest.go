package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// lastPrefix starts the argument of --upgrade-from for the latest earlier releases, and mostReleases bounds their number.
const (
	lastPrefix   = "last:"
	mostReleases = 50
)

// releasesWanted is zero for an argument of another form.
func releasesWanted(from string) (int, error) {
	digits, isLast := strings.CutPrefix(from, lastPrefix)
	count, _ := strconv.Atoi(digits)
	switch {
	case !isLast:
		return 0, nil
	case count < 1 || count > mostReleases:
		return 0, fmt.Errorf("--upgrade-from %s: give a number of releases from 1 to %d, as in last:3", from, mostReleases)
	}
	return count, nil
}

// latestOrigins has one for each of a chart's latest earlier releases, the newest first.
func (c *Prepared) latestOrigins(ctx context.Context, from string, count int) (origins []origin) {
	// A subject's origins are asked in turn, so the first looks up the releases for the rest.
	var releases []string
	for nth := range count {
		origins = append(origins, origin{from, func(s *subject) (err error) {
			if nth == 0 {
				if releases, err = c.earlierReleases(ctx, s, count); err != nil {
					return fmt.Errorf("--upgrade-from %s: %w", from, err)
				}
				if len(releases) == 0 && s.obstacle == nil {
					c.Note("%s has no release before %s.", s.name, s.chart.Version)
				}
			}
			if nth >= len(releases) {
				return nil
			}
			return c.findEarlier(ctx, s, releases[nth])
		}})
	}
	return origins
}

// earlierReleases names them as --upgrade-from would: by git tags for a chart on disk, and else by versions.
func (c *Prepared) earlierReleases(ctx context.Context, s *subject, count int) (releases []string, err error) {
	if source.OnDisk(s.ref.Chart) {
		releases, err = taggedReleases(ctx, s)
		return releases[:min(count, len(releases))], err
	}
	for below := s.chart.Version; len(releases) < count; releases = append(releases, below) {
		earlier, err := c.loader.LoadNear(ctx, ".", source.Ref{Chart: s.ref.Chart, Repo: s.ref.Repo, Version: "<" + below})
		if errors.Is(err, source.ErrNoVersion) {
			break
		}
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), s.obstruct(err))
		}
		below = earlier.Version
	}
	return releases, nil
}

// taggedReleases gives a tag for each earlier version of the chart, the highest first.
// If every tag has the chart's own version, as when that is set only on release, it gives them all, the newest first.
func taggedReleases(ctx context.Context, s *subject) ([]string, error) {
	repository, err := gitrepo.Around(ctx, s.ref.Chart)
	if err != nil || !isChart(s.ref.Chart) {
		return nil, fmt.Errorf("%s is no chart's folder in a git repository, so it has no tags", s.ref.Chart)
	}
	tags, tagsErr := repository.Tags(ctx)
	within, err := repository.Within(s.ref.Chart)
	if err = errors.Join(tagsErr, err); err != nil {
		return nil, err
	}
	if len(tags) == 0 {
		return nil, s.obstruct(repository.Explain(ctx, errors.New("the git repository has no tags: git fetch --tags gets them")))
	}
	files, err := repository.FileAt(ctx, tags, path.Join(within, "Chart.yaml"))
	current, _ := semver.NewVersion(s.chart.Version)
	if err != nil || current == nil {
		return nil, err
	}
	all := lists.Filter(lists.Map(files, taggedRelease), func(r tagged) bool { return r.version != nil })
	if !slices.ContainsFunc(all, func(r tagged) bool { return !r.version.Equal(current) }) {
		head := repository.Commit(ctx, "HEAD")
		if len(all) > 0 && repository.Commit(ctx, all[0].tag) == head {
			all = all[1:]
		}
		return lists.Map(all, func(r tagged) string { return r.tag }), nil
	}
	all = lists.Filter(all, func(r tagged) bool { return r.version.LessThan(current) && r.version.Prerelease() == "" })
	// The tags of a repository's other charts have this one too, and maybe with changes that were never released.
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b tagged) int {
		return cmp.Or(b.version.Compare(a.version), b.fit(s.chart.Name)-a.fit(s.chart.Name))
	})
	return lists.Map(lists.UniqueBy(all, func(r tagged) string { return r.version.String() }), func(r tagged) string { return r.tag }), nil
}

// tagged is a chart at a tag. Its version is nil if it has none.
type tagged struct {
	tag     string
	version *semver.Version
}

func taggedRelease(file gitrepo.Tagged) tagged {
	var metadata struct{ Version string }
	_ = yaml.Unmarshal(file.Content, &metadata) // a chart that does not parse was no release
	version, _ := semver.NewVersion(metadata.Version)
	return tagged{"refs/tags/" + file.Tag, version}
}

// fit is higher the likelier it is that the tag was made for this release.
func (r tagged) fit(chart string) int {
	switch {
	case !strings.HasSuffix(r.tag, r.version.String()):
		return 0
	case strings.Contains(r.tag, chart):
		return 2
	}
	return 1
}
