package facts

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ClaimKind is the kind of a volume claim.
const ClaimKind = "PersistentVolumeClaim"

// Mount is a volume that the pods of a workload take from a claim, or from a StatefulSet's claim template.
type Mount struct {
	Workload manifest.Object
	// Name is that of the claim, or of the template.
	Name       string
	IsTemplate bool

	// claim is the claim, or that of a StatefulSet's first pod.
	claim timeline.Ref
	// paths are where its containers have it.
	paths []string
}

func mountsIn(objects manifest.Manifest) (mounts []Mount) {
	for _, object := range objects {
		if pod := object.PodSpec(); pod != nil && !manifest.RunsToEnd(object.Ref) {
			mounts = append(mounts, mountsOf(object, pod)...)
		}
	}
	return mounts
}

func mountsOf(object manifest.Object, pod *corev1.PodSpec) (mounts []Mount) {
	pathsOf := func(volume string) (paths []string) {
		for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
			for _, mounted := range container.VolumeMounts {
				if mounted.Name == volume {
					paths = append(paths, mounted.MountPath)
				}
			}
		}
		return paths
	}
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		// Only Needs tells a claim from one of the same name in another namespace.
		claim := timeline.NewRef(ClaimKind, volume.PersistentVolumeClaim.ClaimName)
		if at := slices.IndexFunc(object.Needs, func(need timeline.Ref) bool { return manifest.Short(need) == claim }); at >= 0 {
			claim = object.Needs[at]
		}
		mounts = append(mounts, Mount{Workload: object, Name: claim.Name(), claim: claim, paths: pathsOf(volume.Name)})
	}
	for _, name := range manifest.Once(object, claimTemplatesOf) {
		first := timeline.NewRef(ClaimKind, name+"-"+object.Ref.Name()+"-0")
		mounts = append(mounts, Mount{Workload: object, Name: name, IsTemplate: true, claim: first, paths: pathsOf(name)})
	}
	return mounts
}

type claimTemplates []string

func claimTemplatesOf(o manifest.Object) claimTemplates {
	set, _ := manifest.As[appsv1.StatefulSet](o, "StatefulSet")
	return lists.Map(set.Spec.VolumeClaimTemplates, func(template corev1.PersistentVolumeClaim) string { return template.Name })
}

// firstOfSet is the claim of a StatefulSet's first pod, if the claim is named as one of a later pod: TEMPLATE-SET-ORDINAL.
func firstOfSet(claim timeline.Ref) timeline.Ref {
	stem := strings.TrimRight(claim.Name(), "0123456789")
	if stem == claim.Name() || !strings.HasSuffix(stem, "-") {
		return ""
	}
	return timeline.NewRef(claim.Kind(), stem+"0")
}

// claimsCreated lists the mount's claims that the events show being created.
func (m Mount) claimsCreated(events timeline.Timeline) (claims []timeline.Ref) {
	for _, event := range events {
		if event.Verb == timeline.Created && (event.Object == m.claim || m.IsTemplate && firstOfSet(event.Object) == m.claim) {
			claims = append(claims, event.Object)
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// ClaimUsers maps names to the objects that start pods which need such a claim,
// and to the custom resources that hold the name, whose operators may.
func ClaimUsers(objects manifest.Manifest) map[string]manifest.Manifest {
	users := map[string]manifest.Manifest{}
	for _, object := range objects {
		if IsCustom(object) {
			for path, value := range object.Fields {
				mayNameClaim := strings.HasSuffix(path, "ame") || strings.Contains(strings.ToLower(path), "claim")
				if mayNameClaim && !manifest.IsWithin(path, "metadata") {
					users[value] = append(users[value], object)
				}
			}
		}
		for _, need := range object.Needs {
			if need.Kind() == ClaimKind && object.StartsPods() {
				users[need.Name()] = append(users[need.Name()], object)
			}
		}
	}
	return users
}
