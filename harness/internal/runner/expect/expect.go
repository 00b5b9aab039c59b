// Package expect compares a judged step with what a scenario expects of it.
package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Check lists the expectations that the last of steps misses. The earlier ones tell which objects the chart has.
func Check(want scenario.Expectation, steps []result.Step) []result.Miss {
	c := &checker{steps: steps, step: steps[len(steps)-1]}
	if !c.word("status", cmp.Or(want.Status, string(result.Judged)), string(c.step.Status)) {
		return c.misses
	}
	c.word("claim", want.Claim, string(c.step.Claim))
	c.word("stuckBy", want.StuckBy, string(c.step.StuckBy))
	c.word("reality", want.Reality, string(c.step.Reality))
	c.durable(want.Durable)
	c.requests(want.Requests)
	c.findings(want)
	c.order(want.Order)
	c.objects(want)
	for _, need := range want.Secrets {
		c.secret(need)
	}
	return c.misses
}

type checker struct {
	steps  []result.Step
	step   result.Step
	misses []result.Miss
}

func (c *checker) miss(key, expected, actual string, events timeline.Timeline) {
	const most = 12
	c.misses = append(c.misses, result.Miss{Key: key, Expected: expected, Actual: actual, Timeline: events[max(0, len(events)-most):]})
}

func (c *checker) word(key, want, got string) bool {
	if want == "" || want == got {
		return true
	}
	if c.step.Status != result.Judged && c.step.Message != "" {
		got += " (" + c.step.Message + ")"
	}
	c.miss(key, want, cmp.Or(got, "none"), c.decisive())
	return false
}

// decisive is the events of the objects that findings name. With no finding, it is those of the chart's own objects.
func (c *checker) decisive() timeline.Timeline {
	var named []timeline.Ref
	for _, finding := range c.step.Findings {
		named = append(named, finding.Objects...)
	}
	return c.step.Timeline.Where(func(e timeline.Event) bool {
		return e.Verb == timeline.Claimed || slices.Contains(named, e.Subject()) || len(named) == 0 && e.Owner == ""
	})
}

func (c *checker) findings(want scenario.Expectation) {
	var fired, texts []string
	for _, finding := range c.step.Findings {
		fired = append(fired, finding.ID)
		texts = append(append(texts, finding.Message, finding.Fix), finding.Evidence...)
		unlisted := want.Findings != nil && finding.Severity == result.Error && !slices.ContainsFunc(want.Findings, finding.Is)
		switch events := c.step.Timeline.About(finding.Objects...); {
		case slices.ContainsFunc(want.NoFindings, finding.Is):
			c.miss("noFindings", "no "+finding.ID, finding.ID+": "+finding.Message, events)
		case unlisted:
			c.miss("findings", fmt.Sprintf("no error but %v", want.Findings), finding.ID+": "+finding.Message, events)
		}
	}
	for _, id := range want.Findings {
		if !slices.ContainsFunc(c.step.Findings, func(f result.Finding) bool { return f.Is(id) }) {
			c.miss("findings", id, cmp.Or(strings.Join(fired, ", "), "no finding"), c.decisive())
		}
	}
	for _, text := range want.Mentions {
		if !slices.ContainsFunc(texts, func(said string) bool { return strings.Contains(said, text) }) {
			c.miss("mentions", fmt.Sprintf("a finding that says %q", text), "none does", c.decisive())
		}
	}
}

func (c *checker) order(entries []string) {
	var objects []timeline.Ref
	for _, entry := range entries {
		object, _, _ := expectation.ParseEvent(entry)
		objects = append(objects, object)
	}
	relevant := c.step.Timeline.Where(func(e timeline.Event) bool {
		return slices.ContainsFunc(objects, func(object timeline.Ref) bool { return object.Matches(e.Object) })
	})
	rest := relevant
	for i, entry := range entries {
		object, verb, _ := expectation.ParseEvent(entry)
		at := rest.Index(object, verb)
		switch {
		case at >= 0:
			rest = rest[at+1:]
			continue
		case relevant.Has(object, verb):
			c.miss("order", strings.Join(entries, ", "), fmt.Sprintf("%s came before %s", entry, entries[i-1]), relevant)
		default:
			c.miss("order", strings.Join(entries, ", "), entry+" never happened", relevant)
		}
		return
	}
}
