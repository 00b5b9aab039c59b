package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// safetyHeading stands over what safety gives.
const safetyHeading = "Requests, data and the way back"

// safety tells, step by step, how the Services answered, which volumes kept their data, and whether a rollback mended a failed upgrade.
// A scenario says itself what it expects of those.
func safety(report *result.Report) (lines []string) {
	if report.Kind != result.CheckReport {
		return nil
	}
	for _, row := range allRows(report) {
		lead := fmt.Sprintf("%s, %s: ", row.scenario(), row.label())
		for _, c := range row.cells {
			for _, r := range c.step.Requests {
				if r.NotMeasured != "" {
					lines = append(lines, fmt.Sprintf("%s: %s port %d was not measured, since %s.", row.scenario(), r.Service, r.Port, r.NotMeasured))
				}
			}
		}
		for _, line := range requestLines(row) {
			lines = append(lines, lead+line+".")
		}
		for _, sides := range [][]string{row.sides(dataWords), row.sides(recoveryWords)} {
			if len(sides) > 0 {
				lines = append(lines, lead+strings.Join(sides, "; ")+".")
			}
		}
	}
	return lists.Unique(lines)
}

// requestLines has one for all that was answered, and one for each port that failed on an engine.
func requestLines(row row) (lines []string) {
	var clean []string
	for _, c := range row.cells {
		var sent, failed int
		for _, r := range c.step.Requests {
			if sent, failed = sent+r.Sent, failed+r.Failed; r.Failed > 0 {
				lines = append(lines, fmt.Sprintf("on %s, %s", c.run.Engine, r))
			}
		}
		if sent > 0 && failed == 0 {
			clean = append(clean, fmt.Sprintf("%s on %s", words.Plural(sent, "request"), c.run.Engine))
		}
	}
	if len(clean) > 0 {
		lines = slices.Insert(lines, 0, "no failure in "+firstFew(clean))
	}
	return lines
}

func dataWords(step result.Step) string {
	if len(step.Volumes) == 0 || !step.Action.ByEngine() || step.Action == result.Test {
		return ""
	}
	kept := lists.Filter(step.Volumes, func(v result.Volume) bool { return v.Kept })
	return fmt.Sprintf("data kept in %d of %s", len(kept), words.Plural(len(step.Volumes), "volume"))
}

func recoveryWords(step result.Step) string {
	switch {
	case !step.Recovers || step.Action.IsEdit():
		return ""
	case step.WentWrong():
		return "the release did not recover"
	}
	return "the release recovered"
}

// requestLanes draws each port that was measured: when it answered, and when it did not.
func requestLanes(step result.Step, from float64, place func(float64) float64) (lanes []lane) {
	between := func(state string, from, to float64) span {
		const least = 0.5 // so that one failed request shows
		left := max(place(from), 0)
		return span{State: state, Left: left, Width: max(tenths(place(to)-left), least)}
	}
	for _, r := range step.Requests {
		l := lane{Name: fmt.Sprintf("%s port %d", r.Service, r.Port), Story: "not measured, since " + r.NotMeasured}
		if r.NotMeasured == "" {
			l.Story, l.Spans = r.String(), []span{between("running", r.From, r.To)}
		}
		for i, outage := range r.Outages {
			if l.Spans = append(l.Spans, between("failing", outage.From, outage.To)); i == 0 {
				l.Story += fmt.Sprintf(", first at %.1f s with %s", outage.From-from, outage.Reason)
			}
		}
		lanes = append(lanes, l)
	}
	return lanes
}
