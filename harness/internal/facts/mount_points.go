package facts

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// MountPoint is where one container of a workload has a volume. The zero value is none.
type MountPoint struct {
	corev1.VolumeMount
	// Field is the path of the container's mounts, and VolumeField that of the volume.
	Field, VolumeField string

	// claim is empty for a volume that is no claim, and for one of a claim template.
	claim              string
	ofTemplate, ofInit bool
}

// MountsClaims reports whether a workload of the manifest has a claim.
func (e Step) MountsClaims() bool { return slices.ContainsFunc(e.Manifest, MountsClaim) }

// MountsClaim reports whether the object is a workload that has a claim.
func MountsClaim(workload manifest.Object) bool {
	return len(mountsIn(manifest.Manifest{workload})) > 0
}

// mountPointsOf lists those of init containers last.
func mountPointsOf(workload manifest.Object) (points []MountPoint) {
	for _, container := range slices.Backward(workload.Containers()) {
		for _, mount := range container.VolumeMounts {
			point := MountPoint{VolumeMount: mount, Field: container.Field("volumeMounts"), VolumeField: workload.PodField("volumes[" + mount.Name + "]")}
			point.ofInit = container.Init
			volume, _ := lists.First(workload.PodSpec().Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
			if point.ofTemplate = slices.Contains(manifest.Once(workload, claimTemplatesOf), mount.Name); point.ofTemplate {
				point.VolumeField = "spec.volumeClaimTemplates"
			} else if volume.PersistentVolumeClaim != nil {
				point.claim = volume.PersistentVolumeClaim.ClaimName
			}
			points = append(points, point)
		}
	}
	return points
}

// MountAt finds what a workload mounts at a folder.
func MountAt(workload manifest.Object, folder string) MountPoint {
	point, _ := lists.First(mountPointsOf(workload), func(p MountPoint) bool { return path.Join("/", p.MountPath) == folder })
	return point
}

// MountOfClaim finds where a pod of a workload has a claim.
func MountOfClaim(workload manifest.Object, claim, pod timeline.Ref) MountPoint {
	point, _ := lists.First(mountPointsOf(workload), func(p MountPoint) bool { return p.IsOf(claim, pod) })
	return point
}

// IsOf reports whether the volume is that claim, in the given pod of its workload.
func (p MountPoint) IsOf(claim, pod timeline.Ref) bool {
	return p.claim == claim.Name() || p.ofTemplate && p.Name+"-"+pod.Name() == claim.Name()
}

// Unmounted lists the folders in which a workload's first pod had a claim's data, and has it no longer, as far as its spec says.
func (c *Change) Unmounted() (volumes []result.Volume) {
	if !c.KeepsPods() || c.New.PodSpec() == nil || !MountsClaim(c.Old) {
		return nil
	}
	pod, now := timeline.NewRef("Pod", c.Ref.Name()+"-0"), mountPointsOf(c.New)
	for _, old := range mountPointsOf(c.Old) {
		v := result.Volume{Workload: c.Ref, Pod: pod, Path: path.Join("/", old.MountPath), Claim: timeline.NewRef(ClaimKind, old.claim), SubPath: old.SubPath}
		if old.ofTemplate {
			v.Claim = timeline.NewRef(ClaimKind, old.Name+"-"+pod.Name())
		}
		same := lists.Filter(now, func(p MountPoint) bool { return !p.ofInit && p.IsOf(v.Claim, pod) })
		// A mount may move up or down, if its subPath moves with it.
		isInPlace := func(p MountPoint) bool {
			return path.Join(v.Path, p.SubPath) == path.Join("/", p.MountPath, old.SubPath)
		}
		if old.ofInit || v.Claim.Name() == "" || slices.ContainsFunc(same, isInPlace) {
			continue
		}
		if moved, found := lists.First(same, func(p MountPoint) bool { return p.SubPath == old.SubPath }); found {
			v.MovedTo = path.Join("/", moved.MountPath)
		}
		volumes = append(volumes, v)
	}
	return lists.Unique(volumes)
}
