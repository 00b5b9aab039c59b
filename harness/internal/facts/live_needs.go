package facts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Unstartable is an object or a key that is not there, and that the next pod of a workload or of a CronJob needs.
type Unstartable struct {
	User manifest.Object
	manifest.Reference
	// LacksKey marks an object that exists.
	LacksKey bool
	// HasBegun marks a user that lacks pods already. Only its live template has the reference, and the release's does not.
	HasBegun bool
}

// NextStartLacks reads the live pod templates. It leaves out what Lacks tells, and the chart's own objects that are gone.
func (e Step) NextStartLacks() (found []Unstartable) {
	ailing := lists.Map(e.UnreadyPods(), state.Object.Subject)
	for _, user := range lists.Filter(e.standing(), e.willStartPods) {
		hasBegun := slices.Contains(ailing, user.Ref) || e.liveIndex().objects[user.Ref].Workload.LacksPods()
		var lacks []Unstartable
		for _, use := range e.asLive(user.Ref).References() {
			isIt := func(ref timeline.Ref) bool { return manifest.Short(ref) == use.Ref }
			if use.Optional || use.Unmounted || slices.ContainsFunc(e.Record.Unread, isIt) || slices.ContainsFunc(e.Vanished(), isIt) {
				continue
			}
			if hasBegun && (slices.ContainsFunc(user.Needs, isIt) || len(e.AbsenceReports(user.Ref, use.Ref)) == 0) {
				continue
			}
			if source, exists := e.liveNamed(use.Ref); !exists || use.NeedsKey() && !slices.Contains(source.Keys, use.Key) {
				lacks = append(lacks, Unstartable{user, use, exists, hasBegun})
			}
		}
		found = append(found, lists.UniqueBy(lacks, func(lack Unstartable) timeline.Ref { return lack.Ref })...)
	}
	return found
}

func (e Step) willStartPods(o manifest.Object) bool {
	if workload := e.liveIndex().objects[o.Ref].Workload; workload != nil {
		return workload.Desired > 0
	}
	// A driver may make a Secret only for as long as a pod mounts its volume.
	isDriven := func(volume corev1.Volume) bool { return volume.CSI != nil }
	live := e.asLive(o.Ref)
	return o.Ref.Kind() == "CronJob" && !IsSuspended(live) && live.PodSpec() != nil && !slices.ContainsFunc(live.PodSpec().Volumes, isDriven)
}

// liveNamed finds an object by its short reference, in any of the release's namespaces.
func (e Step) liveNamed(short timeline.Ref) (state.Object, bool) {
	return lists.First(e.Live, func(o state.Object) bool { return manifest.Short(o.Ref) == short })
}

// AbsentPullSecrets lists those that a pod of a live release names, if it cannot pull an image.
func (e Step) AbsentPullSecrets(pod state.Object) (absent []timeline.Ref) {
	// Any gap may be that of the Secrets.
	if !e.IsInService() || len(e.Record.Unseen) > 0 || !slices.ContainsFunc(pod.Pod.Containers, state.Container.CannotPull) {
		return nil
	}
	live, _ := storedAs[corev1.Pod](e, pod.Ref, "Pod")
	for _, secret := range live.Spec.ImagePullSecrets {
		ref := timeline.NewRef("Secret", secret.Name)
		if _, exists := e.liveNamed(ref); !exists && secret.Name != "" {
			absent = append(absent, ref)
		}
	}
	return absent
}

// CutsOff holds for a Service of a live release that leads to no pod, though a workload of its name runs.
// One of another name may be for an optional port, or for a role that no pod has now.
func (e Step) CutsOff(ref timeline.Ref) bool {
	if !e.IsInService() || ref.Kind() != "Service" || !e.Live.Has(ref) {
		return false
	}
	service := e.LiveBackends().Of(ref)
	var meant timeline.Ref
	if service.SelectsNothing() {
		meant, _, _ = service.Nearest("")
	} else if port, wrong := service.WrongTarget(); wrong && port.TargetsName() && len(service.Ports) == 1 {
		meant = service.Owners[0]
	}
	workload := e.liveIndex().objects[meant].Workload
	return workload != nil && workload.Ready > 0 && ref.Name() == meant.Name()
}
