package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// StaleSettings is a ConfigMap or a Secret that was written after a running container, which reads it only at its start, had started.
type StaleSettings struct {
	User    manifest.Object
	Source  timeline.Ref
	Manager string
	Seconds float64
	// Paths are those of the keys that the container reads, and that the manager holds or is known to have changed.
	Paths []string
}

// byEngine reports whether the write is the engine's, which may have changed only a label.
func (s StaleSettings) byEngine() bool { return timeline.Event{Manager: s.Manager}.ByEngine() }

// SuspectSettings lists the objects that the engine's latest attempt may have changed behind running containers, or under failing ones.
// Only the earlier manifest tells what it did change.
func (e Step) SuspectSettings() []timeline.Ref {
	suspect := lists.Filter(e.laterWrites(), func(s StaleSettings) bool { return s.byEngine() && s.Seconds >= 0 })
	return lists.Unique(
		lists.Map(suspect, func(s StaleSettings) timeline.Ref { return s.Source }),
		lists.Map(e.SecretsOfFailingPods(), func(need Need) timeline.Ref { return need.Ref }))
}

// SecretsOfFailingPods lists the chart's Secrets that a pod of a live release uses which has started, and is not ready or crashes.
func (e Step) SecretsOfFailingPods() (needs []Need) {
	for _, pod := range slices.Concat(e.UnreadyPods(), e.RestlessPods()) {
		user, inChart := e.Rendered(pod.Subject())
		if !e.IsInService() || !inChart || !slices.ContainsFunc(pod.Pod.Containers, state.Container.HasStarted) {
			continue
		}
		for _, ref := range user.Needs {
			if _, isRendered := e.Rendered(ref); isRendered && ref.Kind() == "Secret" {
				needs = append(needs, Need{User: Turn{Object: user}, Ref: ref})
			}
		}
	}
	return lists.UniqueBy(needs, func(need Need) timeline.Ref { return need.Ref })
}

// StaleSettings has one for each workload of a live release and each such object.
func (e Step) StaleSettings() (found []StaleSettings) {
	for _, stale := range e.laterWrites() {
		if stale.byEngine() {
			stale.Paths = lists.Common(stale.Paths, e.ChangedFields(stale.Source))
		}
		if len(stale.Paths) > 0 {
			found = append(found, stale)
		}
	}
	return lists.UniqueBy(found, func(s StaleSettings) [2]timeline.Ref { return [2]timeline.Ref{s.User.Ref, s.Source} })
}

func (e Step) laterWrites() (all []StaleSettings) {
	for _, user := range e.standing() {
		if workload := e.liveIndex().objects[user.Ref].Workload; workload == nil || workload.LacksPods() || AsksForRestarts(user) {
			continue
		}
		for _, source := range lists.Filter(user.ReadsAtStart, e.Live.Has) {
			started, runs := e.oldestStart(user)
			if !runs || e.Stored[source] == nil {
				continue
			}
			created, _ := e.createdAt(source) // one that was made anew may well be as it was
			for _, manager := range managersOf(e.Stored[source]) {
				// A controller is left out: it may note each check of the data in an annotation.
				counts := isByHand(manager) || timeline.Event{Manager: manager}.ByEngine()
				if seconds, isDated := e.lastWriteBy(e.Stored[source], manager); counts && isDated && seconds > max(started, created+1) {
					all = append(all, StaleSettings{user, source, manager, seconds, e.keysRead(user, source, manager)})
				}
			}
		}
	}
	return all
}

// oldestStart is since when a pod of the workload has run with no container starting.
func (e Step) oldestStart(workload manifest.Object) (started float64, runs bool) {
	for _, pod := range e.podsOf(workload.Ref).LivePods() {
		starts := lists.Map(Having(e.HistoryOf(pod.Ref), timeline.Started, timeline.Restarted), func(event timeline.Event) float64 { return event.Seconds })
		if len(starts) > 0 && (!runs || slices.Max(starts) < started) {
			started, runs = slices.Max(starts), true
		}
	}
	return started, runs
}

func (e Step) keysRead(user manifest.Object, source timeline.Ref, manager string) []string {
	return lists.Filter(slices.Sorted(maps.Keys(e.Server().SetBy(e.Stored[source], manager))), func(path string) bool {
		section, key, _ := strings.Cut(path, ".")
		return (section == "data" || section == "binaryData") && slices.ContainsFunc(user.References(), func(read manifest.Reference) bool {
			return read.AtStart && read.Ref == manifest.Short(source) && (read.Key == "" || read.Key == key)
		})
	})
}
