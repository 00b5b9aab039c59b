package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// notTested reads no evidence: whoever leaves something out says so, through NotTested.
var notTested = rules.Rule{
	ID: "not-tested", Severity: result.Inconclusive,
	Cause:   "Something that was asked for could not be tested, such as an upgrade from a chart that cannot be fetched.",
	Engines: "All.",
	Fix:     "remove the obstacle that the finding names. To go without this test, accept not-tested in .seatrial.yaml.",
}

// NotTested is the finding that keeps what was left out from counting as a pass.
func NotTested(format string, args ...any) result.Finding {
	f := rules.About([]timeline.Ref{}...).Say(format, args...)
	return notTested.Complete(f).Finding
}
