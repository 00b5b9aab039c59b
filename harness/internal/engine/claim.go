package engine

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/result"
)

var (
	// One time-out has many wordings, by which of Helm's or Flux's waits it ended and where that was.
	timeOut = regexp.MustCompile(`timed out waiting for|context deadline exceeded|timeout waiting for|` +
		`rate limiter Wait returned an error|termination timeout`)
	// A webhook that does not answer gives the same words, but the request has then been refused for good.
	webhookRefusal = regexp.MustCompile(`failed calling webhook`)
)

// FromHelmError is the claim in the text of an error of the Helm SDK.
func FromHelmError(message string) Outcome {
	if timeOut.MatchString(message) && !webhookRefusal.MatchString(message) {
		return Outcome{Claim: result.Stuck, Message: message}
	}
	return Outcome{Claim: result.Failed, Message: message}
}
