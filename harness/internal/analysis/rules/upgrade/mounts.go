package upgrade

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// mount is a volume that the pods of a workload take from a claim, or from a StatefulSet's claim template.
type mount struct {
	workload manifest.Object
	// name is that of the claim, or of the template.
	name       string
	isTemplate bool
	// paths are where its containers have it.
	paths []string
}

func mountsIn(objects manifest.Manifest) []mount {
	var mounts []mount
	for _, object := range objects {
		hasClaims := object.Ref.Kind() == "StatefulSet" || slices.ContainsFunc(object.Needs, func(ref timeline.Ref) bool { return ref.Kind() == claimKind })
		if !hasClaims || manifest.RunsToEnd(object.Ref) {
			continue
		}
		pod := object.PodSpec()
		if pod == nil {
			continue
		}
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
			if claim := volume.PersistentVolumeClaim; claim != nil {
				mounts = append(mounts, mount{workload: object, name: claim.ClaimName, paths: pathsOf(volume.Name)})
			}
		}
		set, _ := manifest.As[appsv1.StatefulSet](object, "StatefulSet")
		for _, template := range set.Spec.VolumeClaimTemplates {
			mounts = append(mounts, mount{workload: object, name: template.Name, isTemplate: true, paths: pathsOf(template.Name)})
		}
	}
	return mounts
}

// uses reports whether the claim is one of the mount's. A StatefulSet names its claims TEMPLATE-SET-ORDINAL.
func (m mount) uses(claim timeline.Ref) bool {
	if claim.Kind() != claimKind {
		return false
	}
	if !m.isTemplate {
		return slices.Contains(m.workload.Needs, claim) && claim.Name() == m.name
	}
	ordinal, found := strings.CutPrefix(claim.Name(), m.name+"-"+m.workload.Ref.Name()+"-")
	_, err := strconv.ParseUint(ordinal, 10, 32)
	return found && err == nil
}

// claimsCreated lists the mount's claims that the events show being created.
func (m mount) claimsCreated(events timeline.Timeline) []timeline.Ref {
	var claims []timeline.Ref
	for _, event := range facts.Having(events, timeline.Created) {
		if m.uses(event.Object) {
			claims = append(claims, event.Object)
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// droppedClaims lists the claims that a mount of the previous release had, and that nothing in this one mounts.
func droppedClaims(e facts.Step, old mount, current []mount) []timeline.Ref {
	return slices.DeleteFunc(old.claimsCreated(e.Earlier), func(claim timeline.Ref) bool {
		return slices.ContainsFunc(current, func(m mount) bool { return m.uses(claim) })
	})
}

// firstClaim is the mount's claim, or that of a StatefulSet's first pod.
func (m mount) firstClaim() timeline.Ref {
	if m.isTemplate {
		return timeline.NewRef(claimKind, m.name+"-"+m.workload.Ref.Name()+"-0")
	}
	for _, need := range m.workload.Needs {
		if m.uses(need) {
			return need
		}
	}
	return timeline.NewRef(claimKind, m.name)
}

// deletesClaims holds for a template whose claims go with their StatefulSet.
func (m mount) deletesClaims() bool {
	return m.isTemplate && m.workload.Fields["spec.persistentVolumeClaimRetentionPolicy.whenDeleted"] == "Delete"
}
