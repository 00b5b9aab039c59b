package upgrade

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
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
		pod := object.PodSpec()
		if pod == nil || manifest.RunsToEnd(object.Ref) {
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
	for _, event := range evidence.Having(events, timeline.Created) {
		if m.uses(event.Object) {
			claims = append(claims, event.Object)
		}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// droppedClaims lists the claims that a mount of the previous release had, and that nothing in this one mounts.
func droppedClaims(e evidence.Evidence, old mount, current []mount) []timeline.Ref {
	return slices.DeleteFunc(old.claimsCreated(e.Earlier), func(claim timeline.Ref) bool {
		return slices.ContainsFunc(current, func(m mount) bool { return m.uses(claim) })
	})
}

// successor finds the mount that has taken the place of one of the previous release: in the same workload, or in one that replaces it.
func successor(e evidence.Evidence, old mount, previous, current []mount) (mount, bool) {
	_, stays := e.Manifest.Find(old.workload.Ref)
	for _, m := range current {
		_, existed := e.Previous.Find(m.workload.Ref)
		same, replaces := m.workload.Ref == old.workload.Ref, !stays && !existed
		unchanged := slices.ContainsFunc(previous, func(p mount) bool {
			return p.workload.Ref == m.workload.Ref && p.name == m.name && p.isTemplate == m.isTemplate
		})
		samePlace := len(evidence.Common(m.paths, old.paths)) > 0 || m.name == old.name && m.workload.Template == old.workload.Template
		if (same || replaces) && !unchanged && samePlace {
			return m, true
		}
	}
	return mount{}, false
}
