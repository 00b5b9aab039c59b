package analysis

import (
	"fmt"
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/timeline"
)

// An overloaded node fails to start containers in these words.
var nodeFault = regexp.MustCompile(`unable to freeze|unable to apply cgroup configuration|no space left on device|too many open files`)

// Fault is an error if the node failed a container, which says nothing about the chart.
func Fault(e facts.Step) error {
	for _, event := range facts.Having(e.Events, timeline.Failed, timeline.Waiting) {
		if nodeFault.MatchString(event.Message) {
			return fmt.Errorf("the node could not start a container of %s: %s", event.Object, event.Message)
		}
	}
	return nil
}
