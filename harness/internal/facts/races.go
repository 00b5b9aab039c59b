package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Race is a Job that failed while a Service that it dials had no ready pod.
type Race struct {
	JobFailure
	Program *Program
	Service *Service
	// Peer is the workload behind the Service. Ready is when that first had a ready pod after the Job's last try began, if it has.
	Peer  timeline.Ref
	Ready timeline.Event
	// LastTry is when the container last started, and Line the line of its log that complains, if it has a log.
	LastTry timeline.Event
	Line    string
}

// IsProved reports whether the peer came up in spite of the Job's failure, so that only the order was at fault.
func (r Race) IsProved() bool { return r.Ready.Verb != "" }

// Races lists those of the Jobs that failed in this step, whether they are proved or not.
func (e Step) Races() []Race {
	return once(e, "races", func() (found []Race) {
		for _, failure := range e.JobFailures() {
			if race, lost := e.raceOf(failure); lost && !e.StandIn {
				found = append(found, race)
			}
		}
		return found
	})
}

func (e Step) raceOf(failure JobFailure) (Race, bool) {
	if len(failure.Exits) == 0 {
		return Race{}, false
	}
	exit := failure.Exits[len(failure.Exits)-1]
	program, known := lists.First(e.Programs(failure.Job), func(p *Program) bool { return p.Name == exit.Container })
	tries := Having(e.History()[:exit.position], timeline.Started, timeline.Restarted).Where(func(event timeline.Event) bool {
		return event.Object == exit.Object && event.Container == exit.Container
	})
	if !known || len(tries) == 0 || exit.OutOfMemory {
		return Race{}, false
	}
	log := e.LogOf(failure.Object, program.Name)
	complaint := log.complaint(recentLines)
	for _, dial := range program.Services() {
		race := Race{JobFailure: failure, Program: program, Service: dial.Service, LastTry: tries[len(tries)-1], Line: complaint.Line}
		said, _ := log.bearingOn(dial.Service, true)
		complains := said >= namesSomePeer && complaint.IsOfWaiting()
		isSilentClient := log.text == "" && slices.ContainsFunc(program.Dials(), func(d Dial) bool { return d.ByClient && d.Service == dial.Service })
		if (complains || isSilentClient) && e.wasAhead(&race) {
			return race, true
		}
	}
	return Race{}, false
}

// wasAhead holds if the Service's workloads existed, and had no ready pod, when the last try began. It fills in the peer.
func (e Step) wasAhead(race *Race) bool {
	peers := race.Service.Workloads().Refs()
	ready, created, tried := map[timeline.Ref]bool{}, false, false
	for _, event := range e.History() {
		switch {
		case event.Object == race.LastTry.Object && event.Verb == race.LastTry.Verb && event.Seconds == race.LastTry.Seconds:
			if tried = true; len(ready) > 0 || !created {
				return false
			}
		case !slices.Contains(peers, event.Owner) || !manifest.IsWorkload(event.Owner) || event.Object.Kind() != "Pod":
			created = created || event.Verb == timeline.Created && slices.Contains(peers, event.Object)
		case event.Verb == timeline.Ready && tried:
			race.Peer, race.Ready = event.Owner, event
			return true
		case event.Verb == timeline.Ready:
			ready[event.Object] = true
		case event.Verb == timeline.Unready, event.Verb == timeline.Deleted:
			delete(ready, event.Object)
		}
	}
	peer, found := lists.First(peers, manifest.IsWorkload)
	race.Peer = peer
	return found
}

// AwaitsRace reports whether more watching may prove a race: the peer is starting, and nothing has gone wrong with it.
func (e Step) AwaitsRace() bool {
	return e.Record == nil && slices.ContainsFunc(e.Races(), func(race Race) bool {
		pods := e.liveIndex().podsOf[race.Peer]
		return !race.IsProved() && !e.StaysUnready(race.Peer) && slices.ContainsFunc(pods, isStarting)
	})
}

func isStarting(pod *state.Pod) bool {
	return !slices.ContainsFunc(pod.Containers, func(c state.Container) bool { return c.Blocked != "" || c.Restarts > 0 })
}

// WasCutShort reports whether a Job's failure ended the step before a starting pod had had its time.
func (e Step) WasCutShort(pod state.Object) bool {
	isAwaited := slices.ContainsFunc(e.Races(), func(race Race) bool { return !race.IsProved() && race.Peer == pod.Subject() })
	return e.Record == nil && e.Answered() && e.Claim != result.Stuck && e.Now-e.Began < e.Timeout &&
		len(e.JobFailures()) > 0 && !isAwaited && isStarting(pod.Pod)
}
