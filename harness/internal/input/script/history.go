package script

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/scenario"
)

// history is a release's revisions so far.
type history []Step

func (h *history) next(s Files, written scenario.Step) (step Step, err error) {
	switch deploy := cmp.Or(written.Install, written.Upgrade, written.Interrupt); {
	case deploy != nil:
		step, err = s.deployment(deploy)
	case written.Rollback != nil:
		step = (*h)[len(*h)-2]
	default:
		step = (*h)[len(*h)-1]
	}
	if written.Test == nil && written.Uninstall == nil {
		*h = append(*h, step)
	}
	if step.Revision = len(*h); written.Uninstall != nil {
		*h = nil
	}
	return step, err
}

func (f Files) deployment(deploy *scenario.Deploy) (step Step, err error) {
	if step.Chart, err = f.Load(f.ChartOf(deploy), deploy.Version); err == nil {
		step.Values, err = f.Values(deploy.Values)
	}
	return step, err
}
