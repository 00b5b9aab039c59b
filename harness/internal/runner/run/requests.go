package run

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/env/actor"
	"github.com/seatrial/seatrial/harness/internal/env/nodes"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Nodes is what a run does on the nodes of seatrial's own cluster.
type Nodes interface {
	Ask(ctx context.Context) (*nodes.Asker, error)
	Look(ctx context.Context, node string, looks []actor.Look) ([]actor.Seen, error)
}

// How many seconds a healthy release may take to answer steadily. Without a probe, a pod is ready long before its program listens.
// With one, only a busy kube-proxy can be late, and it routes all ports of a Service at once.
const (
	sidePortStart = 3.0
	probedStart   = 15.0
	unprobedStart = 30.0
)

// traffic is the requests that a run sends to the release's Services.
type traffic struct {
	asker *nodes.Asker
	ports []*askedPort
}

// askedPort is one port of a Service.
type askedPort struct {
	service timeline.Ref
	number  int32
	target  actor.Target
	// since is the step in which it was first asked. retired marks one that the release no longer has.
	since   int
	retired bool
}

// countsRequests reports whether this step or a later one does. Asking starts early, so that there is a control period.
func (r *Run) countsRequests(from int) bool {
	return r.Nodes != nil && !r.Script.StandIn && r.Script.CountsRequests && slices.ContainsFunc(r.Script.Steps[from:], script.Step.Disturbs)
}

// followServices starts to ask each Service once a pod is ready behind it, and keeps to its address. It never dials one that has been given up.
func (s *stepRunner) followServices(ctx context.Context, known facts.Step) error {
	if !s.countsRequests(s.index) {
		return nil
	}
	for _, port := range s.traffic.ports {
		if address := addressOf(known, port); !port.retired && address != port.target.Address {
			port.target.Address = address
			if err := s.traffic.asker.Set(port.target); err != nil {
				return err
			}
		}
	}
	if !s.step.Action.ByEngine() || !s.countsRequests(s.index+1) {
		return nil
	}
	for _, end := range known.Endpoints() {
		if err := s.startAsking(ctx, known, end); err != nil {
			return err
		}
	}
	return nil
}

func addressOf(known facts.Step, port *askedPort) string {
	live, _ := known.Live.Find(port.service)
	if live.Service == nil || len(live.Service.ClusterIPs) == 0 {
		return ""
	}
	return net.JoinHostPort(live.Service.ClusterIPs[0], strconv.Itoa(int(port.number)))
}

func (s *stepRunner) startAsking(ctx context.Context, known facts.Step, end facts.Endpoint) (err error) {
	port := &askedPort{service: end.Service.Ref, number: end.Port.Port, since: s.index}
	setting := s.Script.RequestsTo(port.service)
	if setting.Skip || s.traffic.find(port.service, port.number) != nil {
		return nil
	}
	port.target = actor.Target{ID: len(s.traffic.ports), Address: addressOf(known, port), Scheme: end.Scheme, Path: end.Path}
	isReady := func(pods *facts.PodSet) bool { return pods.Ready }
	if port.target.Address == "" || !slices.ContainsFunc(known.LiveBackends().Of(port.service).Pods, isReady) {
		return nil
	}
	switch {
	case setting.Path != "" && (setting.Port == 0 || setting.Port == port.number):
		port.target.Scheme, port.target.Path, port.target.FailsFrom = cmp.Or(end.Scheme, "http"), setting.Path, http.StatusBadRequest
	case !end.OfReadiness:
		port.target.FailsFrom = http.StatusInternalServerError
	}
	if s.traffic.asker == nil {
		// It outlives the step, and Execute stops it.
		if s.traffic.asker, err = s.Nodes.Ask(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	s.traffic.ports = append(s.traffic.ports, port)
	return s.traffic.asker.Set(port.target)
}

func (t *traffic) find(service timeline.Ref, number int32) *askedPort {
	port, _ := lists.First(t.ports, func(p *askedPort) bool { return p.service == service && p.number == number && !p.retired })
	return port
}

func (t *traffic) stop() {
	if t.asker != nil {
		t.asker.Stop()
	}
	*t = traffic{}
}

// answersOf gives those of a port so far, on the run's clock.
func (r *Run) answersOf(port *askedPort) answers {
	raw, began := r.traffic.asker.Answers(port.target.ID)
	offset := r.recorder.Now() - time.Since(began).Seconds()
	return lists.Map(raw, func(a actor.Answer) request { return request{offset + a.Sent.Seconds(), a.Failure} })
}

// countRequests waits until the Services answer steadily, which is also the next step's control period, and then counts.
func (s *stepRunner) countRequests(ctx context.Context) error {
	if !s.countsRequests(s.index) || !s.step.Action.ByEngine() && !s.step.Disturbs() {
		return nil
	}
	if s.step.Action == result.Uninstall {
		s.traffic.stop()
		return nil
	}
	known := facts.Of(s.evidence)
	if err := s.followServices(ctx, known); err != nil {
		return err
	}
	if err := s.awaitAnswers(ctx, known); err != nil {
		return err
	}
	if s.step.Disturbs() {
		s.evidence.Requests = s.requestsSince(known)
	}
	for _, port := range s.traffic.ports {
		if !port.retired && !known.Refused() && !offers(known, port) {
			port.retired, port.target.Address = true, ""
			if err := s.traffic.asker.Set(port.target); err != nil {
				return err
			}
		}
	}
	return nil
}

// offers reports whether the step's manifest has the port.
func offers(known facts.Step, port *askedPort) bool {
	_, found := known.Backends().Of(port.service).Port(port.number)
	return found
}

// isDropped holds for a port that the step takes away on purpose: no other takes its place.
func isDropped(known facts.Step, port *askedPort) bool {
	_, renumbered := known.Changes().Of(port.service).RenumberedTo(port.number)
	return !offers(known, port) && !renumbered
}

func (s *stepRunner) awaitAnswers(ctx context.Context, known facts.Step) error {
	ended := s.recorder.Now()
	for _, port := range s.traffic.ports {
		if port.retired || isDropped(known, port) {
			continue
		}
		for until := ended + s.timeToAnswer(known, port); ; {
			if err := s.traffic.asker.Err(); err != nil {
				return err
			}
			all := s.answersOf(port)
			if all.reach(ended-2*actor.AskEvery.Seconds()) && (all.endSteadily() || s.recorder.Now() >= until) {
				break
			}
			s.Tell(fmt.Sprintf("%s: waiting for %s to answer", s.step.Action, port.service))
			if err := kube.Sleep(ctx, actor.AskEvery); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeToAnswer is zero for a port that has had its chance, so that a dead one costs a run its time only once.
func (s *stepRunner) timeToAnswer(known facts.Step, port *askedPort) float64 {
	hadAnswered := s.answersOf(port).before(s.began).endSteadily()
	if analysis.Reality(known) != result.Healthy || !offers(known, port) || port.since != s.index && !hadAnswered {
		return 0
	}
	isUnprobed := slices.ContainsFunc(known.Endpoints(), func(end facts.Endpoint) bool {
		return end.Service.Ref == port.service && end.Port.Port == port.number && end.IsUnprobed()
	})
	hasStarted := slices.ContainsFunc(s.traffic.ports, func(other *askedPort) bool {
		return other.service == port.service && s.answersOf(other).endSteadily()
	})
	switch {
	case hasStarted && !hadAnswered:
		return sidePortStart
	case isUnprobed:
		return unprobedStart
	}
	return probedStart
}

// requestsSince accounts for each port that the release had when the step began.
func (s *stepRunner) requestsSince(known facts.Step) (counted []result.Requests) {
	before := facts.Of(facts.Evidence{Order: known.Order, Manifest: s.stood})
	for _, end := range before.Endpoints() {
		count := result.Requests{Service: end.Service.Ref, Port: end.Port.Port}
		switch port := s.traffic.find(count.Service, count.Port); {
		case s.Script.RequestsTo(count.Service).Skip:
			continue
		case end.Service.IsHeadless():
			hasAddress := func(other facts.Endpoint) bool {
				return other.Workload.Ref == end.Workload.Ref && !other.Service.IsHeadless()
			}
			if slices.ContainsFunc(before.Endpoints(), hasAddress) {
				continue
			}
			count.NotMeasured = "it is headless"
		case port == nil || !s.answersOf(port).before(s.began).endSteadily():
			count.NotMeasured = "it did not answer steadily before the step"
		case isDropped(known, port):
			count.NotMeasured = "the step removes it"
		default:
			count.Protocol = cmp.Or(port.target.Scheme, "tcp")
			s.answersOf(port).since(s.began).count(&count)
		}
		counted = append(counted, count)
	}
	return counted
}
