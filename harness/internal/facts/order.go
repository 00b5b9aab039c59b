package facts

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Schedule says what would be in the cluster at each point of a step that has not been taken.
// It is an index: a question costs no more in a large chart than in a small one. It is not safe for concurrent use.
type Schedule struct {
	Prediction
	// Turns lists each time that the step would make an object that has pods.
	Turns []Turn
	// Idle marks a step in which the engine would see no difference, and so do nothing.
	Idle bool

	rendered                     map[objectKey][]*manifest.Object
	previous, leftover, supplied map[objectKey]*manifest.Object
}

// Turn is the making of an object. A hook may have two in a step.
type Turn struct {
	manifest.Object
	Phase lifecycle.Phase
}

// objectKey is an object's identity, whether or not the chart writes its namespace.
type objectKey struct{ kind, namespace, name string }

// Schedule indexes the step.
func (p Prediction) Schedule() *Schedule { return once(p.Step, "schedule", p.schedule) }

func (p Prediction) schedule() *Schedule {
	s := &Schedule{Prediction: p, rendered: make(map[objectKey][]*manifest.Object, len(p.Manifest))}
	for i := range p.Manifest {
		at := s.keyOf(&p.Manifest[i])
		s.rendered[at] = append(s.rendered[at], &p.Manifest[i])
	}
	before := p.Previous
	if !lifecycle.Deploys(p.Action) {
		before = p.Manifest
	}
	all := func(manifest.Object) bool { return true }
	s.previous = s.index(before, p.Order.IsOrdinary)
	s.leftover, s.supplied = s.index(p.Leftovers, all), s.index(p.Supplied, all)
	s.Idle = p.Semantics.SyncsOnDiff && p.Redeploys() && !s.differs()
	for _, object := range p.Manifest {
		if !HasPods(object) {
			continue
		}
		for _, phase := range phases {
			if s.Runs(object, phase) {
				s.Turns = append(s.Turns, Turn{object, phase})
			}
		}
	}
	return s
}

var phases = []lifecycle.Phase{lifecycle.Pre, lifecycle.Main, lifecycle.Post}

// HasPods reports whether an object is of a built-in kind that runs pods.
func HasPods(o manifest.Object) bool {
	return (manifest.RunsToEnd(o.Ref) || manifest.IsWorkload(o.Ref) || o.Ref.Kind() == "CronJob") && !IsCustom(o)
}

func (s *Schedule) index(objects manifest.Manifest, keep func(manifest.Object) bool) map[objectKey]*manifest.Object {
	index := make(map[objectKey]*manifest.Object, len(objects))
	for i := range objects {
		if keep(objects[i]) {
			index[s.keyOf(&objects[i])] = &objects[i]
		}
	}
	return index
}

func (s *Schedule) keyOf(o *manifest.Object) objectKey {
	kind := o.Ref.Kind()
	if IsCustom(*o) {
		kind = o.Body.GroupVersionKind().GroupKind().String()
	}
	return keyFor(kind, s.NamespaceOf(*o), o.Ref.Name())
}

func keyFor(kind, namespace, name string) objectKey {
	if kind == "ClusterRole" || kind == "ClusterRoleBinding" || kind == "Namespace" {
		namespace = ""
	}
	return objectKey{kind, namespace, name}
}

func (s *Schedule) differs() bool {
	count := 0
	for i, object := range s.Manifest {
		if !s.Order.IsOrdinary(object) {
			continue
		}
		old := s.previous[s.keyOf(&s.Manifest[i])]
		if old == nil || len(object.Random) > 0 || !maps.Equal(old.Fields, object.Fields) {
			return true
		}
		count++
	}
	return count < len(s.previous)
}

// FirstTurns is Turns without the second turn of any hook.
func (s *Schedule) FirstTurns() []Turn {
	return slices.CompactFunc(slices.Clone(s.Turns), func(a, b Turn) bool { return a.Body == b.Body })
}

// Runs reports whether the step makes an object in a phase.
func (s *Schedule) Runs(o manifest.Object, phase lifecycle.Phase) bool {
	return !s.Idle && s.Order.Runs(o, s.Action, phase)
}

// Makes reports whether the step makes an object in any phase.
func (s *Schedule) Makes(o manifest.Object) bool {
	return slices.ContainsFunc(phases, func(phase lifecycle.Phase) bool { return s.Runs(o, phase) })
}

// Before is the ordinary resource that stood in an object's place before the step.
func (s *Schedule) Before(o manifest.Object) (manifest.Object, bool) {
	if old := s.previous[s.keyOf(&o)]; old != nil {
		return *old, true
	}
	return manifest.Object{}, false
}

// WantsPods is false for an object that is scaled to zero or suspended.
func WantsPods(o manifest.Object) bool {
	return o.Text("spec", "replicas") != "0" && o.Text("spec", "parallelism") != "0" && o.Text("spec", "suspend") != "true"
}

// StartsPods reports whether a turn has new pods start at once.
func (s *Schedule) StartsPods(t Turn) bool {
	if !WantsPods(t.Object) || t.Ref.Kind() == "CronJob" || IsSuspended(t.Object) {
		return false
	}
	old, stood := s.Before(t.Object)
	return s.Order.IsHook(t.Object) || !stood || !WantsPods(old) || !t.HasPodsOf(old) && !UpdatesOnDelete(t.Object)
}

// Holds reports whether the engine goes on from a turn only once its new pods are ready, or have ended.
func (s *Schedule) Holds(t Turn) bool {
	switch {
	case !s.StartsPods(t):
		return false
	case s.Order.ByWave:
		return true
	case s.Order.IsHook(t.Object):
		return manifest.RunsToEnd(t.Ref)
	case s.Semantics.Wait == lifecycle.NoWait, UpdatesOnDelete(t.Object):
		return false
	case t.Ref.Kind() == "Job":
		return s.Semantics.WaitsForJobs
	}
	// Helm 3's wait lets one pod of a DaemonSet be unavailable, and a cluster may have one node.
	return s.Semantics.Wait != lifecycle.LegacyWait || !MayAllBeUnavailable(t.Object) && t.Ref.Kind() != "DaemonSet"
}
