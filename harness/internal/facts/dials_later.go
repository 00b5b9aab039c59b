package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ServiceWait is a container that cannot get on without a Service that the engine provides only later.
type ServiceWait struct {
	Program *Program
	// Dial has no source if only the log names the Service. Line is the line of the log that bears it out, if any does.
	Dial
	Line string
	// Later is the Service, or the workload behind it if the Service exists.
	Later manifest.Object
	// Certain marks a container that is known to be waiting, and not merely slow.
	Certain bool

	bearing bearing
}

// ServiceWaitOf looks at the containers of an object that have started in this step and have not ended well.
func (s Step) ServiceWaitOf(waiter manifest.Object) (best ServiceWait, found bool) {
	var late []ServiceWait
	for _, service := range s.Backends().Services {
		if later, comesLater := s.comesLater(waiter, service); comesLater {
			late = append(late, ServiceWait{Dial: Dial{Service: service}, Later: later})
		}
	}
	if len(late) == 0 {
		return best, false
	}
	states := Having(s.Events.About(waiter.Ref), timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed)
	for _, program := range s.Programs(waiter) {
		own := states.Where(func(event timeline.Event) bool { return event.Container == program.Name })
		if len(own) == 0 || own[len(own)-1].Verb == timeline.Completed {
			continue
		}
		dials, log, failed := program.Services(), s.LogOf(waiter.Ref, program.Name), len(Having(own, timeline.Failed)) > 0
		for _, wait := range late {
			wait.Program = program
			if wait.weigh(dials, log, failed) && (!found || wait.rank() > best.rank()) {
				best, found = wait, true
			}
		}
	}
	return best, found
}

// weigh takes the address from the container's settings. Its log may bear that out, or point to another fault.
func (w *ServiceWait) weigh(dials []Dial, log Log, failed bool) (waits bool) {
	dial, given := lists.First(dials, func(dial Dial) bool { return dial.Service == w.Service })
	if given {
		w.Dial = dial
	}
	w.bearing, w.Line = log.bearingOn(w.Service, given)
	w.Certain = w.Line != "" || w.Program.Waits()
	switch w.bearing {
	case namesTheService:
		return true
	case namesSomePeer:
		return given
	case namesNoPeer:
		return given && (!failed || log.text == "")
	}
	return false
}

func (w ServiceWait) rank() int {
	switch {
	case w.bearing == namesTheService:
		return 2
	case w.Certain:
		return 1
	}
	return 0
}

// comesLater gives what a Service lacks until the waiter is done: the Service itself, or every workload behind it.
func (s Step) comesLater(waiter manifest.Object, service *Service) (manifest.Object, bool) {
	serves := func(o manifest.Object) bool {
		return !s.Order.Awaits(waiter, o, s.Action) || s.Live.Has(o.Ref) || s.Events.Has(o.Ref, timeline.Created)
	}
	if !serves(service.Rendered) {
		return service.Rendered, true
	}
	behind := service.Workloads()
	if len(behind) == 0 || slices.ContainsFunc(behind, serves) || !s.Live.Has(service.Ref) {
		return manifest.Object{}, false
	}
	// During an upgrade, a workload of the earlier release may still serve.
	return behind[0], !slices.ContainsFunc(service.FormerWorkloads(), serves)
}

// ServiceWaits lists the addresses that a turn's containers are given, and that lead nowhere until it is over.
func (s *Schedule) ServiceWaits(turn Turn) (waits []ServiceWait) {
	isEarly := func(o manifest.Object) bool { return s.SupplyOf(turn, o).Presence != Later }
	for _, program := range s.Programs(turn.Object) {
		if program.MakesCertificates() {
			continue
		}
		for _, dial := range program.Services() {
			wait := ServiceWait{Program: program, Dial: dial, Certain: program.Waits()}
			switch behind := dial.Service.Workloads(); {
			case !isEarly(dial.Service.Rendered):
				wait.Later = dial.Service.Rendered
			// During an upgrade, a workload of the earlier release may still serve.
			case len(behind) > 0 && len(s.Previous) == 0 && !slices.ContainsFunc(behind, isEarly):
				wait.Later = behind[0]
			default:
				continue
			}
			waits = append(waits, wait)
		}
	}
	return waits
}
