package expect

import (
	"cmp"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	defaultApart = 20 * time.Second
	defaultCalm  = 60 * time.Second
)

// Apart is how long a step must go on watching a healthy release for the expectation to be checked.
func Apart(want scenario.Expectation) time.Duration {
	if want.Durable == nil {
		return 0
	}
	return cmp.Or(want.Durable.Apart, defaultApart)
}

func (c *checker) durable(want *scenario.Durable) {
	if want == nil {
		return
	}
	calm := cmp.Or(want.Calm, defaultCalm)
	expected := fmt.Sprintf("healthy twice, %s apart, with no back-off in %s", cmp.Or(want.Apart, defaultApart), calm)
	shouldHold := want.Holds == nil || *want.Holds
	if !shouldHold {
		expected = "healthy at first, but not " + expected
	}
	stumbles := c.step.Timeline.Where(func(e timeline.Event) bool {
		return e.Verb == timeline.Failed || e.Verb == timeline.Restarted || e.Verb == timeline.Waiting || e.Verb == timeline.Unready
	})
	recheck := c.step.Recheck
	if recheck == nil {
		c.miss("durable", expected, "it was never healthy", stumbles)
		return
	}
	actual, holds := "it lasted", false
	switch {
	case recheck.Reality != result.Healthy:
		actual = fmt.Sprintf("it was unhealthy %.0fs later", recheck.After)
	case recheck.BackOffAgo != nil && *recheck.BackOffAgo < calm.Seconds():
		actual = fmt.Sprintf("a container restarted or backed off %.0fs before the second look", *recheck.BackOffAgo)
	default:
		holds = true
	}
	if holds != shouldHold {
		c.miss("durable", expected, actual, stumbles)
	}
}
