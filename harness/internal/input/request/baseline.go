package request

import (
	"context"
	"fmt"
	"slices"
)

// keepBaseline gives a fresh subject its baseline, if one is wanted. Find is as in an origin.
func (c *Prepared) keepBaseline(s *subject, find func(*subject) error) error {
	if !c.Request.Changed || !c.Request.KeepsBaselines {
		return nil
	}
	then, notes := new(*s), c.Notes
	err := find(then)
	c.Notes = notes // they speak of upgrades
	if then.obstacle != nil {
		c.Note("Warning: %s cannot be loaded from the target branch, so all of its findings count.", s.name)
	}
	if err != nil || then.earlier == nil {
		return err
	}
	then.chart, then.ci, then.earlier, then.earlierCI = then.earlier, then.earlierCI, nil, nil
	if d := then.defined; d != nil {
		d.Release, d.values, d.earlier, d.earlierValues = d.earlier, d.earlierValues, nil, nil
	}
	if c.Request.upgrades() {
		then.raised, err = then.chart.Raised()
	}
	s.baseline = then
	return err
}

func (c *Prepared) findAtMergeBase(ctx context.Context, s *subject) error {
	repository, commit, err := c.revision(ctx, s.ref.Chart, mergeBase)
	if err != nil {
		return fmt.Errorf("--changed: %w", err)
	}
	return c.findAtCommit(ctx, s, repository, commit)
}

// Baseline is the request with only some trials, as the target branch would make them. The defaults stand for a ci/ file that is new.
// It has none for a chart that is new, or without Request.KeepsBaselines.
func (c *Prepared) Baseline(trials []Trial) (*Prepared, error) {
	then := *c
	then.Trials, then.Notes, then.tested, then.Options.Shard = nil, nil, map[string]bool{}, ""
	then.Request.KeepsBaselines = false
	for _, t := range trials {
		s, file := t.subject.baseline, t.ValuesFile
		if s == nil {
			continue
		}
		if _, isOld := s.ci[file]; !isOld {
			file = ""
		}
		isSame := func(other Trial) bool { return other.subject == s && other.ValuesFile == file && other.Choice.Listed == t.Choice.Listed }
		if slices.ContainsFunc(then.Trials, isSame) {
			continue
		}
		if err := then.addTrial(s, file, t.Choice); err != nil {
			return nil, err
		}
	}
	return &then, nil
}
