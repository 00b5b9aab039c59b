package request

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

// validatePlan asks for something to compare with.
func (r *Request) validatePlan() error {
	switch {
	case !r.Plans:
		return nil
	case r.Live != nil && (len(r.Charts) != 1 || len(r.UpgradeFrom) > 0 || r.Changed || r.Release != "" || r.InstalledBy != "" || r.changesValues()):
		return errors.New("--live takes one CHART, and cannot go with --upgrade-from, --upgrade-set, --changed, --release or --installed-by")
	case r.Live == nil && r.GitOps.Path == "" && len(r.UpgradeFrom) == 0 && !r.Changed && !r.changesValues() && r.InstalledBy == "":
		return errors.New("a plan needs something to start from: give --upgrade-from, --changed, --upgrade-set, --gitops or --live")
	}
	return nil
}

// forPlan fills in what a plan implies.
func (r *Request) forPlan() {
	r.Steps = []string{string(result.Upgrade)}
	if r.Live != nil {
		r.Release, r.Namespace = r.Live.Name, r.Live.Namespace
	}
	if r.Changed = r.Changed || r.GitOps.Path != ""; r.Changed && r.GitOps.Path == "" && len(r.UpgradeFrom) == 0 {
		r.UpgradeFrom = []string{mergeBase}
	}
}

// toPlan leaves of a chart's subjects those that start from something. A chart that is new is only installed.
func (c *Prepared) toPlan(subjects []*subject) []*subject {
	if fresh := subjects[0]; len(subjects) == 1 {
		fresh.isNew = !c.Request.changesValues() && c.Request.InstalledBy == "" || fresh.defined != nil
		return subjects
	}
	return subjects[1:]
}

// markPlanned marks the last step, which is the change.
func markPlanned(p *script.Script, s *subject) {
	last := len(p.Steps) - 1
	p.Steps[last].Planned = true
	for i, step := range p.Steps[:last] {
		if step.Action == result.Install {
			p.Steps[i].Earlier, p.Steps[i].Live = true, s.live
		}
	}
}

// acceptances reads --accept.
func (r *Request) acceptances() (all []checkconfig.Acceptance, err error) {
	for _, argument := range r.Accept {
		a := checkconfig.Acceptance{Reason: "--accept " + argument}
		if a.Finding, a.Object, _ = strings.Cut(argument, "="); strings.Contains(a.Finding, "/") {
			a.Finding, a.Object = "", argument
		}
		switch {
		case a.Finding == "" && a.Object == "", a.Object != "" && !strings.Contains(a.Object, "/"):
			return nil, fmt.Errorf("--accept %q must be FINDING, Kind/name, or FINDING=Kind/name", argument)
		case a.Finding != "" && !slices.Contains(analysis.IDs(), a.Finding):
			return nil, suggest.Unknown("finding for --accept", a.Finding, analysis.IDs())
		}
		all = append(all, a)
	}
	return all, nil
}
