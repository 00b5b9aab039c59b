package matchers

import (
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// HaveClaim succeeds if the engine gave that claim.
func HaveClaim(claim result.Claim) types.GomegaMatcher {
	return matching("have the claim "+string(claim), scenario.Expectation{Claim: string(claim)})
}

// HaveReality succeeds if the cluster showed that reality.
func HaveReality(reality result.Reality) types.GomegaMatcher {
	return matching("be "+string(reality), scenario.Expectation{Reality: string(reality)})
}

// HaveFinding succeeds if the finding fired, at any severity, or one that is a kind of it.
func HaveFinding(id string) types.GomegaMatcher {
	return &stepMatcher{relation: "have the finding " + id, want: scenario.Expectation{NoFindings: []string{id}}, negated: true}
}
