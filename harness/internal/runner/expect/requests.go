package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// NeedsRequests reports whether the expectation can be checked only if the run sends requests.
func NeedsRequests(want scenario.Expectation) bool {
	return want.Requests != nil || slices.Contains(slices.Concat(want.Findings, want.NoFindings), upgrade.RequestsDropped)
}

// requests misses if nothing was measured, since that proves nothing.
func (c *checker) requests(want *scenario.Availability) {
	if want == nil {
		return
	}
	expected := "no failed request"
	if want.LongestOutage > 0 {
		expected = fmt.Sprintf("no outage over %s", want.LongestOutage)
	}
	named := lists.Filter(c.step.Requests, func(r result.Requests) bool { return timeline.Ref(cmp.Or(want.Object, "Service/*")).Matches(r.Service) })
	var reasons []string
	for _, r := range named {
		switch {
		case r.NotMeasured != "":
			reasons = append(reasons, fmt.Sprintf("%s port %d was not measured, since %s", r.Service, r.Port, r.NotMeasured))
		case r.LongestOutage > want.LongestOutage.Seconds():
			c.miss("requests", expected, r.String(), c.decisive())
		}
	}
	if len(reasons) == len(named) {
		c.miss("requests", expected, cmp.Or(strings.Join(reasons, "; "), "no such Service was asked: that needs real programs, on seatrial's own cluster"), nil)
	}
}
