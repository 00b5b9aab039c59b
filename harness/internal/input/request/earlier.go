package request

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// earlierFault is the finding for an earlier chart that nobody can have installed, so that there is no upgrade to test.
func earlierFault(cause error) *trial.Refusal {
	finding := apply.Unusable(cause)
	finding.Earlier = true
	return refuse(finding)
}

// ownEarlierValues are the earlier chart's version of the definition's values, or of the ci/ file.
// A file that does not parse was never installed with, and so counts as new.
func (t Trial) ownEarlierValues() (values map[string]any, found bool) {
	if d := t.subject.defined; d != nil {
		return d.earlierValues, true
	}
	data, found := t.subject.earlierCI[t.ValuesFile]
	values, err := chart.ReadValuesFile(t.ValuesFile, data)
	return values, found && err == nil
}

// earlierValues are those that the earlier chart is installed with. If it refuses a ci/ file that is new, it is installed without.
func (c *Prepared) earlierValues(t Trial, ci map[string]any, rules []checkconfig.Rule) (scenario.Values, error) {
	if t.subject.live != nil {
		return c.Request.Live.Deployed.Config, nil
	}
	if own, found := t.ownEarlierValues(); found {
		return c.values(own, rules)
	}
	values, err := c.values(ci, rules)
	if err != nil || t.ValuesFile == "" {
		return values, err
	}
	if renderer, err := c.installOf(t, t.scenario, t.subject.earlier, values); err == nil && renderer.Vet() == nil {
		return values, nil
	}
	c.Note("%s: the earlier chart refuses ci/%s, which is new, so it is installed without that file.", t.subject.name, t.ValuesFile)
	return c.values(nil, rules)
}

// refuseEarlier ends a trial whose earlier chart does not render. That is the chart's own fault, unless the user's values bring it about:
// then releases of it may exist with other values, and their upgrade is left untested.
func refuseEarlier(t *Trial, renderer render.Renderer, cause error) {
	t.Script.Steps = t.Script.Steps[:1+slices.IndexFunc(t.Script.Steps, func(step script.Step) bool { return step.Earlier })]
	t.Refusal = earlierFault(cause)
	own, _ := t.ownEarlierValues()
	renderer.Values, _ = chart.NewValues(own)
	if alone := renderer.Vet(); alone == nil || alone.Error() != cause.Error() || chart.Halts(cause) {
		const reason = "The upgrade was not tested, because the earlier chart cannot be installed with these values: %v"
		t.Refusal = refuse(analysis.NotTested(reason, cause))
	}
}

// attribute marks the findings that are the earlier chart's, in a run that upgrades from one.
func attribute(run *result.Run) {
	install := slices.IndexFunc(run.Steps, func(step result.Step) bool { return step.Action == result.Install })
	installed := run.Steps[install]
	for at := range installed.Findings {
		markEarlier(&installed.Findings[at])
	}
	if installed.Status == result.Linted && len(installed.Rendered) == 0 && len(installed.Findings) > 0 {
		untested := analysis.NotTested("The upgrade was not tested, because the earlier chart does not render without a cluster.")
		run.Steps[install].Findings = append(run.Steps[install].Findings, untested)
	}
	for i := install + 1; i < len(run.Steps); i++ {
		step := &run.Steps[i]
		for at, finding := range step.Findings {
			isKnown := slices.ContainsFunc(installed.Findings, func(f result.Finding) bool {
				return f.ID == finding.ID && slices.Equal(f.Objects, finding.Objects)
			})
			if step.Action == result.Rollback && isKnown {
				markEarlier(&step.Findings[at])
			}
		}
		if installed.WentWrong() && step.WentWrong() && (step.Action == result.Upgrade || step.Action == result.Interrupt) {
			doubt(step)
		}
	}
}

func markEarlier(finding *result.Finding) {
	finding.Earlier = true
	finding.Locations = slices.Clone(finding.Locations)
	for i := range finding.Locations {
		finding.Locations[i].Earlier = true
	}
}

// doubt takes the blame off the new chart for an upgrade that began from a broken release.
func doubt(step *result.Step) {
	for at := range step.Findings {
		if f := step.Findings[at]; f.Severity == result.Error || f.Blocks {
			step.Findings[at].Severity = result.Inconclusive
		}
	}
	step.Findings = append(step.Findings, analysis.NotTested("The earlier chart's install did not go well, so it is not known which chart made the upgrade fail."))
}
