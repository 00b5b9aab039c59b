package engine

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestEveryWordingOfATimeOutIsStuck(t *testing.T) {
	for message, want := range map[string]result.Claim{
		"failed pre-install: timed out waiting for the condition":                                result.Stuck,
		"resource Deployment/ns/app not ready. status: InProgress\ncontext deadline exceeded":    result.Stuck,
		"timeout waiting for: [Deployment/ns/app status: 'InProgress']":                          result.Stuck,
		"client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context":       result.Stuck,
		"job migrate failed: DeadlineExceeded":                                                   result.Failed,
		"failed early due to stalled resources: [Job/ns/seed status: 'Failed']":                  result.Failed,
		`Internal error occurred: failed calling webhook "a.example": context deadline exceeded`: result.Failed,
	} {
		NewWithT(t).Expect(FromHelmError(message).Claim).To(Equal(want), message)
	}
}
