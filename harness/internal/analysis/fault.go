package analysis

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Fault is an error if the node failed a container, which says nothing about the chart.
func Fault(e facts.Step) error {
	if symptom, found := lists.First(e.Symptoms(), func(s facts.Symptom) bool { return s.NodeFault && !s.Earlier }); found {
		return fmt.Errorf("the node could not start a container of %s: %s", symptom.Object, symptom.Message)
	}
	return nil
}
