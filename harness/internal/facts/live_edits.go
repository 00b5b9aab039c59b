package facts

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Edited is the fields of a live object that one manager, which is not the engine, has made differ from the release.
type Edited struct {
	manifest.Object
	// Manager is empty for fields that were removed, which leaves no trace of who did it.
	Manager string
	ByHand  bool
	// Seconds is the manager's last write, if IsDated. A scale is not.
	Seconds float64
	IsDated bool
	// Changes have the live value as Old, and the release's as New. They may hold credentials.
	Changes []apiserver.FieldChange
	// IsWantedKnown is false under an engine that keeps no manifest.
	IsWantedKnown bool
}

// Paths lists those of its changes.
func (d Edited) Paths() []string {
	return lists.Map(d.Changes, func(change apiserver.FieldChange) string { return change.Path })
}

// showable matches the fields that cannot hold a credential, so that their values may be printed.
var showable = lazily(`^spec\.(?:replicas|suspend|paused|schedule|type|m(?:in|ax)Replicas)$|^spec\.(?:selector|ports|strategy)[.\[]|` +
	`^spec\..*(?:\]\.image|[pP]ort|Seconds|Threshold|\.serviceAccountName|\.claimName|\.secretName)$|` +
	`\]\.resources\.|\.nodeSelector\.|metadata\.labels\.`)

// MayShow reports whether the values at a path may be printed.
func (d Edited) MayShow(path string) bool {
	isFreeText := IsCustom(d.Object) || manifest.IsWithin(path, "data", "binaryData") || strings.Contains(path, "annotations.")
	return showable().MatchString(path) && !isFreeText
}

// Replicas is the path of a workload's number of pods.
const Replicas = "spec.replicas"

var (
	// routineNote matches what kubectl notes in an object as it restarts, applies or records.
	routineNote = lazily(`metadata\.annotations(?:$|\.(?:kubectl\.kubernetes\.io/|kubernetes\.io/change-cause$))`)
	// neverDropped matches the fields that neither an API server of any version nor the usual webhooks leave out.
	neverDropped = lazily(`^(?:data\.|binaryData\.|rules\[|subjects\[|spec\.selector\.|spec\.ports\[)|\]\.env(?:From)?\[`)
)

// EditedObjects lists what others have done to the objects of a live release.
func (e Step) EditedObjects() []Edited {
	return once(e, "edited objects", func() (all []Edited) {
		for _, object := range e.standing() {
			all = append(all, e.editsOf(object)...)
		}
		return all
	})
}

func (e Step) editsOf(o manifest.Object) (edits []Edited) {
	live, drifted := e.Stored[o.Ref], e.Drifted[o.Ref]
	// Until an attempt has succeeded, a difference may be one that the engine has yet to write.
	if !e.isApplied() {
		drifted = nil
	}
	managers := lists.Filter(managersOf(live), func(manager string) bool {
		return isByHand(manager) || len(drifted) > 0 && !timeline.Event{Manager: manager}.ByEngine()
	})
	if len(managers) == 0 && len(drifted) == 0 {
		return nil
	}
	have, deployed := manifest.FieldsOf(live.Object), asCreated(e.Server(), o)
	add := func(d Edited, paths []string) {
		for _, path := range paths {
			d.Changes = append(d.Changes, apiserver.FieldChange{Path: path, Old: have[path], New: deployed[path]})
		}
		if len(paths) > 0 {
			edits = append(edits, d)
		}
	}
	for _, manager := range managers {
		d := Edited{Object: o, Manager: manager, ByHand: isByHand(manager), IsWantedKnown: !e.Order.ReadsSyncOptions}
		d.Seconds, d.IsDated = e.lastWriteBy(live, manager)
		add(d, lists.Filter(slices.Sorted(maps.Keys(e.Server().SetBy(live, manager))), func(path string) bool {
			_, inChart := o.Fields[path]
			switch {
			case !isSetting(path), routineNote().MatchString(path):
				return false
			case !d.ByHand:
				return slices.Contains(drifted, path)
			case !d.IsWantedKnown:
				// What was written before the sync may be what the sync wanted too.
				return (!d.IsDated || d.Seconds > 0) && !strings.HasPrefix(path, "metadata.")
			case !inChart && (path == Replicas || strings.HasPrefix(path, "metadata.")):
				return false // the chart leaves it to others
			}
			return have[path] != deployed[path]
		}))
	}
	add(Edited{Object: o, ByHand: true, IsWantedKnown: true}, lists.Filter(drifted, func(path string) bool {
		_, remains := have[path]
		return !remains && deployed[path] != "" && !IsCustom(o) && isSetting(path) && neverDropped().MatchString(path)
	}))
	return edits
}

// lastWriteBy leaves out writes to the status.
func (e Step) lastWriteBy(live *unstructured.Unstructured, manager string) (seconds float64, isDated bool) {
	for _, entry := range live.GetManagedFields() {
		if entry.Manager != manager || entry.Subresource == "status" || entry.Time == nil {
			continue
		}
		if at := e.secondOf(entry.Time.Time); !isDated || at > seconds {
			seconds, isDated = at, true
		}
	}
	return seconds, isDated
}

// touchedByHand holds if somebody has written to a live object since the engine's claim, if only to restart its pods.
func (e Step) touchedByHand(ref timeline.Ref) bool {
	live := e.Stored[ref]
	return live != nil && slices.ContainsFunc(lists.Filter(managersOf(live), isByHand), func(manager string) bool {
		seconds, isDated := e.lastWriteBy(live, manager)
		return isDated && seconds >= e.answeredAt()
	})
}

// Stopped is a workload of a live release that has no replicas, and should have some.
type Stopped struct {
	manifest.Object
	// Wanted is zero if the release's number is not known.
	Wanted int32
	// By is who set it to zero, if that is known. Scaler is its HorizontalPodAutoscaler, if it has one.
	By     Edited
	Scaler timeline.Ref
}

// ScaledToZero leaves out the workloads that the chart stops, or whose autoscaler may.
func (e Step) ScaledToZero() (found []Stopped) {
	scalers := Scalers(e.standing())
	for _, o := range e.standing() {
		if live := e.liveIndex().objects[o.Ref]; live.Workload == nil || ReplicasOf(e.asLive(o.Ref)) != 0 {
			continue
		}
		stopped := Stopped{Object: o, Wanted: ReplicasOf(o)}
		stopped.By, _ = lists.First(e.EditedObjects(), func(d Edited) bool { return d.Ref == o.Ref && slices.Contains(d.Paths(), Replicas) })
		if scaler, scaled := scalers[manifest.Short(o.Ref)]; scaled {
			if IsCustom(scaler) || scaler.Text("spec", "minReplicas") == "0" {
				continue
			}
			stopped.Scaler = scaler.Ref
		}
		before, existed := e.Previous.Find(o.Ref)
		mayBeEarlier := !e.isApplied() && existed && ReplicasOf(before) == 0
		if stopped.Wanted > 0 && !mayBeEarlier || stopped.By.ByHand {
			found = append(found, stopped)
		}
	}
	return found
}
