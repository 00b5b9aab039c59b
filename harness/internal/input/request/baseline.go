package request

import (
	"context"
	"fmt"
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

// Baseline is the request with one trial, as the target branch would make it. The defaults stand for a ci/ file that is new.
// It is nil for a chart that is new, or without Request.KeepsBaselines.
func (c *Prepared) Baseline(t Trial) (*Prepared, error) {
	s, file := t.subject.baseline, t.ValuesFile
	if s == nil {
		return nil, nil
	}
	if _, isOld := s.ci[file]; !isOld {
		file = ""
	}
	then := *c
	then.Trials, then.Notes, then.reviews, then.tested = nil, nil, nil, map[string]bool{}
	return &then, then.addTrial(s, file, t.Choice)
}
