package expect

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func (c *checker) objects(want scenario.Expectation) {
	for _, list := range expectation.ObjectLists(want) {
		expected, otherwise := list.Yes, list.No
		if !list.Holds {
			expected, otherwise = otherwise, expected
		}
		for _, name := range list.Objects {
			switch ref := timeline.Ref(name); {
			case !knows(c.steps, ref):
				// A mistyped name would meet every negative expectation.
				c.miss(list.Key, name+" "+expected, "the chart has no "+name, nil)
			case list.Fact(c.step, ref) != list.Holds:
				c.miss(list.Key, name+" "+expected, name+" "+otherwise, c.step.Timeline.About(ref))
			}
		}
	}
}

// UnknownObjects lists the objects that an expectation names and that no step has rendered or seen.
func UnknownObjects(want scenario.Expectation, steps []result.Step) []timeline.Ref {
	var named []timeline.Ref
	for _, list := range expectation.ObjectLists(want) {
		for _, name := range list.Objects {
			named = append(named, timeline.Ref(name))
		}
	}
	for _, entry := range want.Order {
		object, _, _ := expectation.ParseEvent(entry)
		named = append(named, object)
	}
	for _, need := range want.Secrets {
		named = append(named, timeline.Ref(need.NeededBy))
	}
	return slices.DeleteFunc(named, func(ref timeline.Ref) bool { return knows(steps, ref) })
}

func knows(steps []result.Step, ref timeline.Ref) bool {
	return slices.ContainsFunc(steps, func(step result.Step) bool {
		return slices.ContainsFunc(step.Rendered, ref.Matches) || slices.ContainsFunc(step.Present, ref.Matches) || len(step.Timeline.About(ref)) > 0
	})
}

func (c *checker) secret(need scenario.SecretNeed) {
	secret, owner := timeline.NewRef("Secret", need.Name), timeline.Ref(need.NeededBy)
	// A pod can need only the Secret of its own namespace, however the run names that.
	isSecret := func(ref timeline.Ref) bool { return secret.Matches(ref) || secret == manifest.Short(ref) }
	say := func(existed bool) string {
		if existed {
			return fmt.Sprintf("%s existed when %s needed it", secret, owner)
		}
		return fmt.Sprintf("%s did not exist when %s needed it", secret, owner)
	}
	want := need.Existed == nil || *need.Existed
	pods := c.step.Timeline.About(owner).Where(func(e timeline.Event) bool { return slices.ContainsFunc(e.Needs, isSecret) })
	existed := !slices.ContainsFunc(pods, func(e timeline.Event) bool { return slices.ContainsFunc(e.Missing, isSecret) })
	switch events := c.step.Timeline.About(secret, owner); {
	case len(pods) == 0:
		c.miss("secrets", say(want), fmt.Sprintf("no pod of %s that needs %s was created", owner, secret), events)
	case existed != want:
		c.miss("secrets", say(want), say(existed), events)
	}
}
