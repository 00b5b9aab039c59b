package matchers

import (
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/scenario"
)

// HaveOrder succeeds if events such as "Job/seed completed" happened in this order, with any others between.
func HaveOrder(events ...string) types.GomegaMatcher {
	return matching("have, in order: "+strings.Join(events, ", "), scenario.Expectation{Order: events})
}

// HaveRun succeeds if a Job or Pod, such as "Job/seed", started a container, or a hook of another kind was created.
func HaveRun(object string) types.GomegaMatcher {
	return matching("have run "+object, scenario.Expectation{Ran: []string{object}})
}

// HaveRunAgain succeeds if the object ran, and one of its name had run before.
func HaveRunAgain(object string) types.GomegaMatcher {
	return matching("have run "+object+" again", scenario.Expectation{RanAgain: []string{object}})
}

// HaveRolled succeeds if a workload, such as "Deployment/app", made pods from a new template.
func HaveRolled(workload string) types.GomegaMatcher {
	return matching("have rolled "+workload, scenario.Expectation{Rolled: []string{workload}})
}

// HaveChanged succeeds if the object's content changed, in place or by being made anew.
func HaveChanged(object string) types.GomegaMatcher {
	return matching("have changed "+object, scenario.Expectation{Changed: []string{object}})
}

// HaveSecretInTime succeeds if the named Secret existed whenever a pod of an object, such as "Job/migrate", was created and needed it.
func HaveSecretInTime(secret, neededBy string) types.GomegaMatcher {
	return matching(fmt.Sprintf("have Secret/%s in time for %s", secret, neededBy),
		scenario.Expectation{Secrets: []scenario.SecretNeed{{Name: secret, NeededBy: neededBy}}})
}
