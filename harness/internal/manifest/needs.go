package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Needs lists the objects without which a pod cannot start. Optional references are left out.
func Needs(pod *corev1.PodSpec) []timeline.Ref { return needsOf(pod).sorted() }

// NeededKeys lists the keys of a Secret or ConfigMap without which the object's pods cannot start.
func (o Object) NeededKeys(ref timeline.Ref) []string {
	pod := o.PodSpec()
	if pod == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(needsOf(pod).keys[Short(ref)])))
}

func needsOf(pod *corev1.PodSpec) *references {
	needs := new(references)
	if account := pod.ServiceAccountName; account != "" && account != "default" {
		needs.add("ServiceAccount", account, nil)
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		needs.addEnvironment(container)
	}
	for _, volume := range pod.Volumes {
		needs.addVolume(volume)
	}
	return needs
}

// readsAtStart covers the environment, and files mounted by subPath, which the kubelet never refreshes.
func readsAtStart(pod *corev1.PodSpec) []timeline.Ref {
	reads := &references{withOptional: true}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		reads.addEnvironment(container)
		for _, volume := range pod.Volumes {
			bySubPath := func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name && mount.SubPath != "" }
			if volume.PersistentVolumeClaim == nil && slices.ContainsFunc(container.VolumeMounts, bySubPath) {
				reads.addVolume(volume)
			}
		}
	}
	return reads.sorted()
}

type references struct {
	withOptional bool
	found        []timeline.Ref
	keys         map[timeline.Ref][]string
}

func (r *references) sorted() []timeline.Ref {
	slices.Sort(r.found)
	return slices.Compact(r.found)
}

func (r *references) add(kind, name string, optional *bool, items ...corev1.KeyToPath) {
	// Kubernetes puts this one in every namespace and mounts it in every pod.
	const rootCA = "kube-root-ca.crt"
	if !r.withOptional && ptr.Deref(optional, false) || name == rootCA {
		return
	}
	ref := timeline.NewRef(kind, name)
	if r.found = append(r.found, ref); r.keys == nil {
		r.keys = map[timeline.Ref][]string{}
	}
	for _, item := range items {
		r.keys[ref] = append(r.keys[ref], item.Key)
	}
}

func (r *references) addEnvironment(container corev1.Container) {
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			r.add("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional, corev1.KeyToPath{Key: from.SecretKeyRef.Key})
		} else if from != nil && from.ConfigMapKeyRef != nil {
			r.add("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional, corev1.KeyToPath{Key: from.ConfigMapKeyRef.Key})
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			r.add("Secret", from.SecretRef.Name, from.SecretRef.Optional)
		} else if from.ConfigMapRef != nil {
			r.add("ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
	}
}

func (r *references) addVolume(volume corev1.Volume) {
	switch {
	case volume.Secret != nil:
		r.add("Secret", volume.Secret.SecretName, volume.Secret.Optional, volume.Secret.Items...)
	case volume.ConfigMap != nil:
		r.add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional, volume.ConfigMap.Items...)
	case volume.PersistentVolumeClaim != nil:
		r.add("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				r.add("Secret", source.Secret.Name, source.Secret.Optional, source.Secret.Items...)
			} else if source.ConfigMap != nil {
				r.add("ConfigMap", source.ConfigMap.Name, source.ConfigMap.Optional, source.ConfigMap.Items...)
			}
		}
	}
}
