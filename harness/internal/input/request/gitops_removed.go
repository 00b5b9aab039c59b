package request

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// retirement is a release that a change takes away.
type retirement struct {
	*release.Release
	past *past
	// successor is the same definition, if it now makes another release.
	successor *release.Release
	// namespace is set if the release goes because its Namespace does.
	namespace *checkout.Object
}

// retirements lists the releases that their engines would uninstall, and notes those that they would leave running.
func (c *Prepared) retirements(present []*release.Release, pasts []*past) (all []retirement) {
	for _, p := range pasts {
		// A definition that fails now hides those below it, and Flux prunes nothing for a build that fails.
		seen := slices.DeleteFunc(slices.Sorted(maps.Keys(p.releases)), func(key string) bool {
			return p.releases[key].Problem != nil || isHidden(p.releases[key], present)
		})
		for _, key := range seen {
			if namespace, goes := p.releases[key].DeletedNamespace(p.appliedNow); goes {
				all = append(all, retirement{Release: p.releases[key], past: p, namespace: &namespace})
			}
		}
		gone := maps.Clone(p.releases)
		for _, r := range present {
			earlier := p.of(r)
			if earlier == nil {
				continue
			}
			if delete(gone, earlier.Key); earlier.Problem == nil && r.Problem == nil && earlier.IsReplacedBy(r) {
				if reason := earlier.WhyStaysBeside(r); reason != "" {
					c.Note("%s: the earlier release stays in the cluster, since %s.", r.Name, reason)
				} else {
					all = append(all, retirement{Release: earlier, past: p, successor: r})
				}
			}
		}
		for _, key := range seen {
			earlier := gone[key]
			if earlier == nil {
				continue
			}
			if reason := earlier.WhyStays(p.appliedNow); reason != "" {
				c.Note("%s is no longer defined, and stays in the cluster, since %s.", earlier.Name, reason)
			} else {
				all = append(all, retirement{Release: earlier, past: p})
			}
		}
	}
	return all
}

// withoutOrphans leaves out the releases that nothing applies any longer.
func withoutOrphans(present []*release.Release, pasts []*past) []*release.Release {
	return lists.Filter(present, func(r *release.Release) bool {
		return !slices.ContainsFunc(pasts, func(p *past) bool {
			earlier := p.of(r)
			return earlier != nil && r.IsOrphanOf(earlier)
		})
	})
}

func isHidden(earlier *release.Release, present []*release.Release) bool {
	return slices.ContainsFunc(present, func(r *release.Release) bool {
		for above := &earlier.Definition; above != nil && r.Problem != nil; above = above.Owner {
			if above.ID() == r.Definition.ID() || r.Definition.GetKind() == "" {
				return true
			}
		}
		return false
	})
}

// addRetirement adds a trial that installs the release as it was, and uninstalls it.
func (c *Prepared) addRetirement(ctx context.Context, repo repository, r retirement) {
	s := c.subjectOf(repo, r.Release)
	s.name += " (removed)"
	d, file := s.defined, r.past.present(r.Definition.File)
	d.retires, d.inRepository, d.file, s.definedIn = true, false, repo.workspace.Show(file), c.definedIn(file)
	d.changedAt = new(placeOf(repo.workspace, file))
	if r.successor != nil {
		d.changedAt = r.past.changedLine(repo.workspace, r.successor, renames)
	}
	if d.changedAt != nil {
		d.changedAt.Object, d.changedAt.Changed = definitionOf(r.Release), true
	}
	choice := c.enginesOf(r.Release)[:1]
	if c.skipsAll(r.Release) {
		c.addUnresolved(s, nil, choice)
		return
	}
	if r.namespace != nil {
		place := placeOf(repo.workspace, r.past.present(r.namespace.File))
		place.Object, place.Changed = timeline.NewRef("Namespace", r.Namespace), true
		s.name = r.Name + " (its namespace)"
		c.addRefused(s, analysis.NamespaceGoes(r.Namespace, r.Name, place), choice)
		return
	}
	loaded, err := c.load(ctx, r.Release)
	if err == nil {
		s.chart, s.earlier, s.origin, d.values, d.earlierValues = loaded.Chart, loaded.Chart, loaded.Chart.Version, loaded.Values, loaded.Values
		err = c.addPrerequisites(ctx, s)
	}
	if checkout.LeadsOut(err) || errors.Is(err, context.Canceled) {
		c.addUnresolved(s, err, choice)
	} else if err != nil {
		c.addRefused(s, analysis.NotTested("%s goes, and what that deletes is not known: %v.", r.Name, err), choice)
	} else if err := c.addTrial(s, "", choice[0]); err != nil {
		t := &c.Trials[len(c.Trials)-1]
		t.Failure, t.scenario = fmt.Errorf("its uninstall cannot be worked out: %w", err), nil
	}
}

// takes reports whether a subject's runs have a step.
func (c *Prepared) takes(s *subject, step result.Action) bool {
	switch {
	case s.defined != nil && s.defined.retires:
		return step == result.Install || step == result.Uninstall
	case s.isNew:
		return step == result.Install
	}
	return c.Request.takes(step)
}
