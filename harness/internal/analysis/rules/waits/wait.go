package waits

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	waitingEngines   = "All. Each waits, or reports success if told not to."
	predictedWarning = "a warning when predicted"
)

// explanation adds a cause to the finding about a container. It reports false if that cause is not the container's.
type explanation func(facts.Step, facts.Wait, rules.Finding) (rules.Finding, bool)

// each makes a rule's search out of what it has to say of one container. It gives one finding for each workload.
func each(among func(facts.Step, facts.Wait) bool, explain explanation) func(facts.Step, rules.Report) {
	return func(e facts.Step, report rules.Report) {
		told := map[timeline.Ref]bool{}
		for _, w := range e.Waits() {
			if told[w.Pod.Subject()] || !among(e, w) {
				continue
			}
			if f, ok := explain(e, w, aboutWait(e, w)); ok {
				told[w.Pod.Subject()] = true
				report(f)
			}
		}
	}
}

func blockedInits(_ facts.Step, w facts.Wait) bool { return w.IsBlockedInit() }

// holdUps takes none in a step that went well.
func holdUps(e facts.Step, _ facts.Wait) bool { return !e.OK() }

// otherWaits takes all but blocked init containers, and those that a Service's own state explains.
func otherWaits(e facts.Step, w facts.Wait) bool {
	return !w.IsBlockedInit() && w.Fault.Kind == facts.NoServiceFault && !e.OK()
}

// aboutWait starts with the container, and the line of its log.
func aboutWait(e facts.Step, w facts.Wait) rules.Finding {
	subject, container := w.Pod.Subject(), w.Container
	rendered, _ := e.Rendered(subject)
	field := cmp.Or(rendered.ContainerNamed(container.Name).CommandField(), rendered.PodField("containers["+container.Name+"]"))
	f := rules.About(subject).At(subject, field).Quoting(w.Complaint.Line).Blocking()
	switch {
	case container.Init:
		return f.Say("%s is held up by its init container %s.", e.At(subject), container.Name)
	case !container.Running || w.HasGivenUp():
		exit := cmp.Or(container.Exit, &state.Exit{})
		return f.Say("Container %s of %s exits with status %d.", container.Name, e.At(subject), exit.Code)
	case !w.Pod.Pod.RunsOnce:
		return f.Say("Container %s of %s runs, but is not ready.", container.Name, e.At(subject))
	}
	// A Job that has complained once may be at work.
	f.Blocks = w.Program.Retries() || w.Repeats()
	return f.Say("Container %s of %s runs, and has not ended.", container.Name, e.At(subject))
}

// aboutFault goes on from the container to the Service that it dials.
func aboutFault(e facts.Step, f rules.Finding, fault facts.ServiceFault) rules.Finding {
	return sayDialed(e, f.And(fault.Service.Ref), fault)
}

// sayDialed leaves out the host, which may be an address or a namespace that differs in each run.
func sayDialed(e facts.Step, f rules.Finding, fault facts.ServiceFault) rules.Finding {
	if fault.Dialed.Port == 0 {
		return f.Say("It dials %s.", e.At(fault.Service.Ref))
	}
	return f.Say("It dials port %d of %s.", fault.Dialed.Port, e.At(fault.Service.Ref))
}

// idleServices lists the chart's live Services that no container is known to be failing on.
func idleServices(e facts.Step) []*facts.Service {
	if !e.Deploys() || !e.Answered() {
		return nil
	}
	told := map[*facts.Service]bool{}
	for _, w := range e.Waits() {
		if w.Fault.Kind > facts.NoReadyPod && !e.OK() {
			told[w.Fault.Service] = true
		}
	}
	var idle []*facts.Service
	for _, object := range e.Manifest {
		if object.Ref.Kind() != "Service" || !e.Order.IsOrdinary(object) {
			continue
		}
		if service := e.LiveBackends().Of(object.Ref); !told[service] {
			idle = append(idle, service)
		}
	}
	return idle
}

// pointFirst names a field as the place to change, ahead of those that a finding has.
func pointFirst(f rules.Finding, object timeline.Ref, field string) rules.Finding {
	f.Locations = append([]result.Location{{Object: object, Field: field}}, f.Locations...)
	return f
}
