package request

import "slices"

// On is the same check with only the runs of the named engines.
func (c *Check) On(engines ...string) *Check {
	narrowed := *c
	narrowed.trials = slices.DeleteFunc(slices.Clone(c.trials), func(t trial) bool { return !slices.Contains(engines, t.Choice.Listed) })
	return &narrowed
}
