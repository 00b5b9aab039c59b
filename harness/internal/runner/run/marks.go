package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/env/actor"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// owner is whose data a volume holds: one pod of a StatefulSet, or any pod of another workload.
type owner struct{ workload, pod timeline.Ref }

// mark is what a folder was found to hold, and which claim was mounted there.
type mark struct {
	text, subPath string
	claim         timeline.Ref
}

// marks has each owner's, by folder.
type marks map[owner]map[string]mark

// checkMarks looks for the marks that earlier steps left in the release's volumes, and marks those that have none.
func (s *stepRunner) checkMarks(ctx context.Context) error {
	if s.step.Action == result.Uninstall {
		s.marks, s.marksBefore = nil, nil
	}
	known := facts.Of(s.evidence)
	if s.Nodes == nil || s.step.Action == result.Uninstall || s.step.Action == result.Apply || len(s.marks) == 0 && !known.MountsClaims() {
		return nil
	}
	wanted := s.marks
	if s.step.Action == result.Rollback {
		wanted = s.marksBefore
	}
	pods, err := s.runningPods(ctx)
	if err != nil {
		return err
	}
	next := marks{}
	maps.Copy(next, wanted)
	for _, pod := range pods {
		live, _ := known.Live.Find(s.refOf("Pod", pod.Namespace, pod.Name))
		if _, inChart := known.Rendered(live.Owner); !inChart || !manifest.IsWorkload(live.Owner) {
			continue
		}
		whose := owner{workload: live.Owner}
		if live.Owner.Kind() == "StatefulSet" {
			whose.pod = live.Ref
		}
		volumes, found, err := s.lookInto(ctx, pod, wanted[whose])
		if err != nil {
			return err
		}
		if found != nil {
			next[whose] = found
		}
		for _, volume := range volumes {
			volume.Workload, volume.Pod = live.Owner, live.Ref
			s.evidence.Volumes = append(s.evidence.Volumes, volume)
		}
	}
	if s.step.Action.ByEngine() && lifecycle.Deploys(s.step.Action) {
		s.marksBefore = s.marks
	}
	s.marks = next
	return nil
}

func (r *Run) refOf(kind, namespace, name string) timeline.Ref {
	return r.names.Ref(manifest.Identity{GroupKind: schema.GroupKind{Kind: kind}, Namespace: namespace, Name: name})
}

// runningPods lists those of the run whose containers all run, and that are not on their way out.
func (r *Run) runningPods(ctx context.Context) (running []corev1.Pod, err error) {
	for _, namespace := range r.namespaces {
		pods, err := r.Cluster.Client.Typed.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		running = append(running, lists.Filter(pods.Items, func(pod corev1.Pod) bool {
			isDown := func(status corev1.ContainerStatus) bool { return status.State.Running == nil }
			return pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning && !slices.ContainsFunc(pod.Status.ContainerStatuses, isDown)
		})...)
	}
	return running, nil
}

// lookInto compares a pod's folders with the marks that they had, and gives those that they have now. Both are nil if it cannot tell.
func (r *Run) lookInto(ctx context.Context, pod corev1.Pod, had map[string]mark) (volumes []result.Volume, has map[string]mark, err error) {
	looks, mounted := r.looksAt(pod, had)
	if len(looks) == 0 {
		return nil, nil, nil
	}
	seen, err := r.Nodes.Look(ctx, pod.Spec.NodeName, looks)
	if err != nil {
		return nil, nil, err
	}
	has = map[string]mark{}
	for i, look := range looks {
		if found := mounted[i]; look.Leave != "" && seen[i].Unknown == "" {
			found.text = seen[i].Mark
			has[look.Folder] = cmp.Or(has[look.Folder], found)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(had)) {
		old := had[folder]
		volume, isKnown := result.Volume{Path: folder, Claim: old.claim, SubPath: old.subPath}, true
		for i, look := range looks {
			switch holds := seen[i].Mark == old.text; {
			case look.Folder == folder:
				volume.Kept, isKnown = volume.Kept || holds, isKnown && seen[i].Unknown == ""
			case holds:
				volume.MovedTo = look.Folder
			case look.Leave != "" && old.encloses(folder, mounted[i], look.Folder):
				isKnown = false
			}
		}
		if volume.Kept {
			volume.MovedTo = ""
		}
		if volume.Kept || isKnown {
			volumes = append(volumes, volume)
		}
	}
	return volumes, has, nil
}

// encloses holds if another mount is a part of this one, at the place that it had. The pod may then have its data, and not the mark.
func (m mark) encloses(folder string, other mark, otherFolder string) bool {
	within, below := strings.CutPrefix(otherFolder, folder+"/")
	return below && m.claim == other.claim && path.Join(m.subPath, within) == path.Clean(other.subPath)
}

// looksAt reads each folder that was marked, and then marks each that has a claim. mounted has what is mounted for each of those.
func (r *Run) looksAt(pod corev1.Pod, had map[string]mark) (looks []actor.Look, mounted []mark) {
	claims := map[string]timeline.Ref{}
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims[volume.Name] = r.refOf(facts.ClaimKind, pod.Namespace, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	ids := map[string]string{}
	for _, status := range pod.Status.ContainerStatuses {
		ids[status.Name] = containerID(status)
		for folder := range had {
			looks, mounted = append(looks, actor.Look{Container: ids[status.Name], Folder: folder}), append(mounted, mark{})
		}
	}
	for _, container := range pod.Spec.Containers {
		for _, mount := range container.VolumeMounts {
			// A subPathExpr mostly names the pod, so that each starts empty on purpose.
			if claim := claims[mount.Name]; claim != "" && mount.SubPathExpr == "" {
				leave := "seatrial looks for this file to see that the volume is kept: " + rand.Text() + "\n"
				looks = append(looks, actor.Look{Container: ids[container.Name], Folder: path.Join("/", mount.MountPath), Leave: leave})
				mounted = append(mounted, mark{claim: claim, subPath: mount.SubPath})
			}
		}
	}
	return looks, mounted
}
