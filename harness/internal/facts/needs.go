package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Need is an object without which the pods of another cannot start, with what they find in its place.
type Need struct {
	User Turn
	Ref  timeline.Ref
	// Field is the path at which User names it.
	Field  string
	Supply Supply
	// Indirect marks a supply that is not the object, but the program or the custom resource that makes it.
	Indirect bool
	// PullSecret marks a Secret that a public image does without.
	PullSecret bool
	// Reports is the cluster's complaints of an observed need.
	Reports timeline.Timeline
}

// NeedField is the first path at which an object's pods name another that they cannot start without. It is empty if there is none.
func NeedField(user manifest.Object, needed timeline.Ref) (first string) {
	for _, r := range user.References() {
		if r.Ref == manifest.Short(needed) && !r.Optional && !r.Unmounted && (first == "" || r.Field < first) {
			first = r.Field
		}
	}
	return first
}

// Needs lists the foreseen needs that have one of the answers, each once.
func (s *Schedule) Needs(answers ...Presence) []Need {
	needs := lists.Filter(once(s.Step, "needs", s.foreseeNeeds), func(need Need) bool { return slices.Contains(answers, need.Supply.Presence) })
	return lists.UniqueBy(needs, func(need Need) [2]timeline.Ref { return [2]timeline.Ref{need.User.Ref, need.Ref} })
}

func (s *Schedule) foreseeNeeds() (needs []Need) {
	for _, turn := range s.Turns {
		if !WantsPods(turn.Object) || turn.PodSpec() == nil {
			continue
		}
		for _, ref := range turn.Needs {
			need := Need{User: turn, Ref: ref, Field: NeedField(turn.Object, ref), Supply: s.Supply(turn, ref.Kind(), ref.Name())}
			switch presence := need.Supply.Presence; {
			case need.Field == "" && presence != Present:
			case presence == Foreign:
				needs = append(needs, s.throughMakers(need))
			default:
				needs = append(needs, need)
			}
		}
		if s.Order.IsHook(turn.Object) {
			needs = append(needs, s.pullSecrets(turn)...)
		}
	}
	return needs
}

// throughMakers follows a need that the chart does not render to the objects that may make it. It comes later only if they all do.
func (s *Schedule) throughMakers(need Need) Need {
	for _, maker := range s.makersFor(need.User.Object, need.Ref) {
		need.Indirect, need.Supply = true, s.SupplyOf(need.User, maker)
		if need.Supply.Presence != Later {
			need.Supply = Supply{Object: maker, Presence: Present}
			break
		}
	}
	return need
}

// pullSecrets lists those of the chart.
func (s *Schedule) pullSecrets(turn Turn) (needs []Need) {
	for _, secret := range turn.PodSpec().ImagePullSecrets {
		supply := s.Supply(turn, "Secret", secret.Name)
		if supply.Presence != Foreign && !slices.Contains(turn.Needs, timeline.NewRef("Secret", secret.Name)) {
			field := turn.PodField("imagePullSecrets[" + secret.Name + "]")
			needs = append(needs, Need{User: turn, Ref: supply.Ref, Field: field, Supply: supply, PullSecret: true})
		}
	}
	return needs
}

// Lacks lists the needs that the cluster has reported missing in this step, and that still are.
// A supply is Later if the step has yet to make it, and Foreign otherwise.
func (e Step) Lacks() []Need {
	return once(e, "lacks", func() (found []Need) {
		for _, user := range e.Manifest {
			for _, ref := range user.Needs {
				if reports := e.AbsenceReports(user.Ref, ref); len(reports) > 0 && !e.Live.Has(ref) {
					found = append(found, e.lack(user, ref, reports.Events()))
				}
			}
		}
		return found
	})
}

func (e Step) lack(user manifest.Object, ref timeline.Ref, reports timeline.Timeline) Need {
	need := Need{User: Turn{Object: user, Phase: e.Order.Phase(user, e.Action)}, Ref: ref, Field: NeedField(user, ref), Reports: reports}
	source, known := e.Rendered(ref)
	if !known {
		makers := e.makersFor(user, ref)
		if len(makers) != 1 {
			return need
		}
		source, need.Indirect = makers[0], true
	}
	need.Supply = Supply{Object: source, Phase: e.Order.Phase(source, e.Action)}
	if need.Supply.Phase != lifecycle.Never && len(e.EventsOf(source.Ref, timeline.Created)) == 0 {
		need.Supply.Presence = Later
	}
	return need
}

// Deadlocks lists the lacks of pending hooks that the engine makes only after those hooks have ended.
func (e Step) Deadlocks() []Need {
	return lists.Filter(e.Lacks(), func(need Need) bool {
		hook := need.User.Object
		return e.isPendingHook(hook) && need.Supply.Ref == need.Ref && e.Order.Awaits(hook, need.Supply.Object, e.Action)
	})
}

// IsHookJob reports whether an object is a hook that runs to an end, for which the engine waits.
func (e Step) IsHookJob(o manifest.Object) bool {
	return e.Order.IsHook(o) && manifest.RunsToEnd(o.Ref)
}

// IsNeeded holds if a pod is waiting for the object.
func (e Step) IsNeeded(ref timeline.Ref) bool {
	return slices.ContainsFunc(e.UnreadyPods(), func(pod state.Object) bool { return slices.Contains(pod.Pod.Needs, ref) })
}

// Users lists the objects whose pods need a Secret, a ConfigMap, a ServiceAccount or a claim, or read it when they start.
func (e Step) Users(ref timeline.Ref) manifest.Manifest {
	return once(e, "users", func() map[timeline.Ref]manifest.Manifest {
		users := map[timeline.Ref]manifest.Manifest{}
		for _, object := range e.Manifest {
			for _, used := range lists.Unique(object.Needs, object.ReadsAtStart) {
				users[used] = append(users[used], object)
			}
		}
		return users
	})[ref]
}
