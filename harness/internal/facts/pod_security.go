package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PodSecurityRefusal is the level that a namespace enforces, with the checks that a pod fails.
type PodSecurityRefusal struct {
	Level  string
	Checks []apiserver.PodSecurityCheck
}

// Violation is an object whose pods Pod Security would refuse, by its library and with no word from the cluster.
type Violation struct {
	Object manifest.Object
	PodSecurityRefusal
	// PodsStay marks an object whose pods were admitted before the step raised the level, and that gets no new one in it.
	PodsStay bool
}

// Violations lists those among the objects that the step would apply.
func (p Prediction) Violations() (found []Violation) {
	s := p.Schedule()
	for _, o := range p.Applied() {
		if !asksForPods(o) || !s.Makes(o) {
			continue
		}
		turn, namespace := Turn{o, p.Order.Phase(o, p.Action)}, p.NamespaceOf(o)
		at := keyFor("Namespace", "", namespace)
		violation, violates := violationOf(p.Server(), o, enforcedBy(s.supply(turn, at)).AtLeast(p.PodSecurity[namespace]))
		if !violates {
			continue
		}
		if !s.StartsPods(turn) && o.Ref.Kind() != "CronJob" {
			if p.SameChart {
				continue // the step before has told of it
			}
			_, wasRefused := violationOf(p.Server(), o, enforcedBy(s.atStart(at)).AtLeast(p.PodSecurity[namespace]))
			violation.PodsStay = !wasRefused && s.supplied[at] == nil
		}
		found = append(found, violation)
	}
	return found
}

// UntriedViolations lists those that a step which went well has not put to the API server.
// A CronJob has no pod until its time comes, and a stand-in's pod lacks the chart's lifecycle hooks, whose hosts count.
func (e Step) UntriedViolations() (found []Violation) {
	if len(e.PodSecurity) == 0 || !e.OK() {
		return nil
	}
	for _, o := range e.Manifest {
		isScheduled := o.Ref.Kind() == "CronJob" && len(e.EventsOf(o.Ref, timeline.Created, timeline.Changed)) > 0
		if !asksForPods(o) || !isScheduled && (!e.StandIn || !e.gotPod(o.Ref)) {
			continue
		}
		if violation, violates := violationOf(e.Server(), o, e.PodSecurity[o.Body.GetNamespace()]); violates {
			found = append(found, violation)
		}
	}
	return found
}

// gotPod reports whether this step has created the object's pod.
func (e Step) gotPod(ref timeline.Ref) bool {
	return slices.ContainsFunc(e.Events, func(event timeline.Event) bool {
		return event.Verb == timeline.Created && event.Object.Kind() == "Pod" && event.Subject() == ref
	})
}

func violationOf(server apiserver.Server, o manifest.Object, enforced apiserver.PodSecurity) (_ Violation, violates bool) {
	failed := server.FailedChecks(o, enforced)
	return Violation{Object: o, PodSecurityRefusal: PodSecurityRefusal{enforced.Level, failed}}, len(failed) > 0
}

// asksForPods holds if Kubernetes itself makes pods for an object, at once or on a schedule.
func asksForPods(o manifest.Object) bool {
	hasPods := HasPods(o) || o.Ref.Kind() == "ReplicationController" && !IsCustom(o)
	return hasPods && o.PodSpec() != nil && WantsPods(o) && !IsSuspended(o)
}

func enforcedBy(namespace Supply) apiserver.PodSecurity {
	if namespace.Presence != Present {
		return apiserver.PodSecurity{}
	}
	enforced, _ := apiserver.PodSecurityOf(namespace.Body.GetLabels()) // a mistake in them is an Issue
	return enforced
}
