package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/timeline"
)

// client is a container that a step would start.
type client struct {
	*facts.Program
	turn facts.Turn
}

// finding starts with the container, and points at one of its fields.
func (c client) finding(field string) rules.Finding {
	return rules.About(c.Owner.Ref).At(c.Owner.Ref, field)
}

// title is the subject of a sentence.
func (c client) title() string {
	if c.RunsFirst() {
		return "Init container " + c.Name + " of " + facts.At(c.Owner)
	}
	return "Container " + c.Name + " of " + facts.At(c.Owner)
}

// foresight is what a rule has to say of one container.
type foresight func(*facts.Schedule, client) (rules.Finding, bool)

// eachClient makes a rule's prediction. It gives one finding for each workload.
func eachClient(among func(client) bool, foresee foresight) func(facts.Prediction, rules.Report) {
	return func(p facts.Prediction, report rules.Report) {
		s, told := p.Schedule(), map[timeline.Ref]bool{}
		for _, turn := range s.Turns {
			for _, program := range p.Programs(turn.Object) {
				c := client{program, turn}
				if told[turn.Ref] || !among(c) || !facts.WantsPods(turn.Object) {
					continue
				}
				if f, ok := foresee(s, c); ok {
					told[turn.Ref] = true
					report(f.Unsettled()) // what a program does with its arguments is not known
				}
			}
		}
	}
}

func isInit(c client) bool  { return c.RunsFirst() }
func isMain(c client) bool  { return !c.RunsFirst() }
func anyClient(client) bool { return true }

// plannedServices lists those that the step would make.
func plannedServices(p facts.Prediction) (services []*facts.Service) {
	for _, object := range p.Manifest {
		if object.Ref.Kind() == "Service" && p.Deploys() && p.Schedule().Makes(object) {
			services = append(services, p.Backends().Of(object.Ref))
		}
	}
	return services
}
