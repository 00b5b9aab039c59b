package facts

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Schedule says what would be in the cluster at each point of a step that has not been taken.
// It is an index: a question costs no more in a large chart than in a small one. It is not safe for concurrent use.
type Schedule struct {
	Prediction
	// Turns lists each time that the step would make an object that has pods.
	Turns []Turn
	// Idle marks a step in which the engine would see no difference, and so do nothing.
	Idle bool

	rendered                     map[place][]*manifest.Object
	previous, leftover, supplied map[place]*manifest.Object
	derived                      map[reflect.Type]any
}

// Turn is the making of an object. A hook may have two in a step.
type Turn struct {
	manifest.Object
	Phase lifecycle.Phase
}

// place is an object's identity, whether or not the chart writes its namespace.
type place struct{ kind, namespace, name string }

// Schedule indexes the step.
func (p Prediction) Schedule() *Schedule { return once(p.Step, p.schedule) }

func (p Prediction) schedule() *Schedule {
	p.Step.Namespace, p.Step.Supplied = p.Namespace, p.Supplied // until Prediction drops its own
	s := &Schedule{Prediction: p, rendered: make(map[place][]*manifest.Object, len(p.Manifest)), derived: map[reflect.Type]any{}}
	for i := range p.Manifest {
		at := s.placeOf(&p.Manifest[i])
		s.rendered[at] = append(s.rendered[at], &p.Manifest[i])
	}
	before := p.Previous
	if !lifecycle.Deploys(p.Action) {
		before = p.Manifest
	}
	all := func(manifest.Object) bool { return true }
	s.previous, s.leftover, s.supplied = s.index(before, p.Order.IsOrdinary), s.index(p.Leftovers, all), s.index(p.Supplied, all)
	s.Idle = p.Semantics.SyncsOnDiff && p.Redeploys() && !s.differs()
	for _, object := range p.Manifest {
		if !hasPods(object) {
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

func hasPods(o manifest.Object) bool { return HasPods(o) }

// HasPods reports whether an object is of a built-in kind that runs pods.
func HasPods(o manifest.Object) bool {
	return (manifest.RunsToEnd(o.Ref) || manifest.IsWorkload(o.Ref) || o.Ref.Kind() == "CronJob") && !IsCustom(o)
}

func (s *Schedule) index(objects manifest.Manifest, keep func(manifest.Object) bool) map[place]*manifest.Object {
	index := make(map[place]*manifest.Object, len(objects))
	for i := range objects {
		if keep(objects[i]) {
			index[s.placeOf(&objects[i])] = &objects[i]
		}
	}
	return index
}

func (s *Schedule) placeOf(o *manifest.Object) place {
	kind := o.Ref.Kind()
	if IsCustom(*o) {
		kind = o.Body.GroupVersionKind().GroupKind().String()
	}
	return placeFor(kind, s.NamespaceOf(*o), o.Ref.Name())
}

func placeFor(kind, namespace, name string) place {
	if kind == "ClusterRole" || kind == "ClusterRoleBinding" {
		namespace = ""
	}
	return place{kind, namespace, name}
}

func (s *Schedule) differs() bool {
	count := 0
	for i, object := range s.Manifest {
		if !s.Order.IsOrdinary(object) {
			continue
		}
		if old := s.previous[s.placeOf(&s.Manifest[i])]; old == nil || len(object.Random) > 0 || !maps.Equal(old.Fields, object.Fields) {
			return true
		}
		count++
	}
	return count < len(s.previous)
}

// Derive builds something from a schedule once, for all the rules that ask for its type.
func Derive[T any](s *Schedule, build func(*Schedule) T) T {
	built, known := s.derived[reflect.TypeFor[T]()].(T)
	if !known {
		built = build(s)
		s.derived[reflect.TypeFor[T]()] = built
	}
	return built
}

// Pod is the spec of an object's pods, which the caller must not change. It is nil if it is malformed.
func (s *Schedule) Pod(o manifest.Object) *corev1.PodSpec {
	pods := Derive(s, func(*Schedule) podsByBody { return podsByBody{} })
	if _, known := pods[o.Body]; !known {
		pods[o.Body] = o.PodSpec()
	}
	return pods[o.Body]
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
	if old := s.previous[s.placeOf(&o)]; old != nil {
		return *old, true
	}
	return manifest.Object{}, false
}

// WantsPods is false for an object that is scaled to zero or suspended.
func WantsPods(o manifest.Object) bool {
	return o.Fields["spec.replicas"] != "0" && o.Fields["spec.parallelism"] != "0" && o.Fields["spec.suspend"] != "true"
}

// StartsPods reports whether a turn has new pods start at once.
func (s *Schedule) StartsPods(t Turn) bool {
	if !WantsPods(t.Object) || t.Ref.Kind() == "CronJob" || t.Fields["spec.paused"] == "true" {
		return false
	}
	old, stood := s.Before(t.Object)
	return s.Order.IsHook(t.Object) || !stood || !WantsPods(old) || !t.HasPodsOf(old) && t.Fields["spec.updateStrategy.type"] != "OnDelete"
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
	case s.Semantics.Wait == lifecycle.NoWait, t.Fields["spec.updateStrategy.type"] == "OnDelete":
		return false
	case t.Ref.Kind() == "Job":
		return s.Semantics.WaitsForJobs
	}
	// Helm 3's wait lets one pod of a DaemonSet be unavailable, and a cluster may have one node.
	return s.Semantics.Wait != lifecycle.LegacyWait || !MayAllBeUnavailable(t.Object) && t.Ref.Kind() != "DaemonSet"
}

// Presence is whether an object would be there when it is needed.
type Presence int

// The answers.
const (
	Foreign Presence = iota // nothing is known of it: the user or a program may supply it
	Present
	Later   // the step makes it, but only after the turn
	Deleted // by a delete policy, or by an uninstall
	Pruned  // it has left the release in this step
	Unmade  // a hook of other events
)

// Supply is what a turn finds under a name. Object is the form that the answer is about.
type Supply struct {
	manifest.Object
	Presence Presence
	// Phase is that in which a Later object is made.
	Phase lifecycle.Phase
}

// Supply looks for an object of a built-in kind in the turn's own namespace.
func (s *Schedule) Supply(t Turn, kind, name string) Supply {
	return s.supply(t, placeFor(kind, s.NamespaceOf(t.Object), name))
}

// SupplyOf looks for a rendered object.
func (s *Schedule) SupplyOf(t Turn, o manifest.Object) Supply { return s.supply(t, s.placeOf(&o)) }

func (s *Schedule) supply(t Turn, at place) Supply {
	if given := s.supplied[at]; given != nil {
		return Supply{Object: *given, Presence: Present}
	}
	found := s.atStart(at)
	for _, phase := range phases {
		if phase == lifecycle.Main && phase <= t.Phase {
			found = s.afterRemovals(at, found)
		}
		for _, form := range s.rendered[at] {
			switch {
			case !s.Runs(*form, phase):
			case phase > t.Phase || phase == t.Phase && s.Order.Precedes(t.Object, *form, s.Action):
				if found.Presence != Present && found.Presence != Later {
					found = Supply{*form, Later, phase}
				}
			case phase < t.Phase && s.Order.DeletedOnSuccess(*form) && !s.Order.DeletesHooksLast:
				found = Supply{Object: *form, Presence: Deleted}
			default:
				found = Supply{Object: *form, Presence: Present}
			}
		}
	}
	return found
}

func (s *Schedule) atStart(at place) Supply {
	if old := cmp.Or(s.previous[at], s.leftover[at]); old != nil {
		return Supply{Object: *old, Presence: Present}
	}
	forms := s.rendered[at]
	switch {
	case len(forms) == 0:
		return Supply{}
	case s.Action != result.Install && s.Order.DeletedOnSuccess(*forms[0]) && s.Order.Phase(*forms[0], result.Install) != lifecycle.Never:
		return Supply{Object: *forms[0], Presence: Deleted}
	}
	return Supply{Object: *forms[0], Presence: Unmade}
}

// afterRemovals takes away what an uninstall deletes, and what an upgrade prunes.
func (s *Schedule) afterRemovals(at place, found Supply) Supply {
	old := s.previous[at]
	takesItsPlace := func(o *manifest.Object) bool { return s.Order.HookHidesNamesake || s.Order.IsOrdinary(*o) }
	switch {
	case old == nil, old.Keep, s.Order.ReadsSyncOptions && old.Fields["metadata.annotations."+manifest.SyncOptions] != "":
	case s.Action == result.Uninstall:
		return Supply{Object: *old, Presence: Deleted}
	case s.Redeploys() && s.Semantics.Prunes && !slices.ContainsFunc(s.rendered[at], takesItsPlace):
		return Supply{Object: *old, Presence: Pruned}
	}
	return found
}

// Around is the step's evidence with only some objects in its manifest: those given, what their pods need, and their permissions.
// Code that searches a manifest can be given it, at a cost that does not grow with the chart.
func (s *Schedule) Around(objects ...manifest.Object) Step {
	e := s.Evidence
	e.Manifest, e.Previous, e.Unrendered = nil, nil, nil
	seen := podsByBody{}
	add := func(o manifest.Object) {
		if _, known := seen[o.Body]; !known && o.Body != nil {
			e.Manifest, seen[o.Body] = append(e.Manifest, o), nil
		}
	}
	for _, object := range objects {
		add(object)
	}
	for _, object := range objects {
		for _, ref := range slices.Concat(object.Needs, object.ReadsAtStart) {
			needed, _ := s.Find(ref.Kind(), s.NamespaceOf(object), ref.Name())
			add(needed)
		}
		if hasPods(object) {
			for _, grant := range s.Grants(object) {
				add(grant.Binding)
				add(grant.Role)
			}
		}
	}
	return Of(e)
}
