package manifest

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/timeline"
)

// KeyRead is one use of a Secret or ConfigMap by a container.
type KeyRead struct {
	// Source is a short reference: the object is in the pod's own namespace.
	Source timeline.Ref
	// Key is empty if the container gets every key.
	Key string
	// Field is the path in Fields that names the key.
	Field string
	// Required marks a key without which the container cannot start, and AtStart one whose changes it never sees.
	Required, AtStart bool
}

// KeyReads lists what the object's containers read. A volume that none of them mounts does not count, since the kubelet skips it.
func (o Object) KeyReads() (reads []KeyRead) {
	pod := o.PodSpec()
	if pod == nil {
		return nil
	}
	for _, container := range ContainersOf(o.Ref.Kind(), pod) {
		reads = append(reads, environmentReads(container)...)
		for _, mount := range container.VolumeMounts {
			if at := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }); at >= 0 {
				reads = append(reads, volumeReads(pod.Volumes[at], PodPath(o.Ref.Kind())+".volumes["+mount.Name+"]", mount.SubPath)...)
			}
		}
	}
	return reads
}

func environmentReads(container PlacedContainer) (reads []KeyRead) {
	add := func(kind, name, key, field string, optional *bool) {
		required := key != "" && !ptr.Deref(optional, false)
		reads = append(reads, KeyRead{Source: timeline.NewRef(kind, name), Key: key, Field: container.Path + field, Required: required, AtStart: true})
	}
	for _, variable := range container.Env {
		from, field := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}), ".env["+variable.Name+"].valueFrom."
		if ref := from.SecretKeyRef; ref != nil {
			add("Secret", ref.Name, ref.Key, field+"secretKeyRef.key", ref.Optional)
		} else if ref := from.ConfigMapKeyRef; ref != nil {
			add("ConfigMap", ref.Name, ref.Key, field+"configMapKeyRef.key", ref.Optional)
		}
	}
	for i, from := range container.EnvFrom {
		if field := ".envFrom[" + strconv.Itoa(i) + "]"; from.SecretRef != nil {
			add("Secret", from.SecretRef.Name, "", field, nil)
		} else if from.ConfigMapRef != nil {
			add("ConfigMap", from.ConfigMapRef.Name, "", field, nil)
		}
	}
	return reads
}

func volumeReads(volume corev1.Volume, path, subPath string) (reads []KeyRead) {
	add := func(kind, name, field string, optional *bool, items []corev1.KeyToPath) {
		source := timeline.NewRef(kind, name)
		if len(items) == 0 {
			reads = append(reads, KeyRead{Source: source, Key: subPath, Field: path + field, AtStart: subPath != ""})
		}
		for i, item := range items {
			reads = append(reads, KeyRead{
				Source: source, Key: item.Key, Field: path + field + ".items[" + strconv.Itoa(i) + "].key",
				Required: !ptr.Deref(optional, false), AtStart: item.Path == subPath,
			})
		}
	}
	switch {
	case volume.Secret != nil:
		add("Secret", volume.Secret.SecretName, ".secret", volume.Secret.Optional, volume.Secret.Items)
	case volume.ConfigMap != nil:
		add("ConfigMap", volume.ConfigMap.Name, ".configMap", volume.ConfigMap.Optional, volume.ConfigMap.Items)
	case volume.Projected != nil:
		for i, source := range volume.Projected.Sources {
			if field := ".projected.sources[" + strconv.Itoa(i) + "]"; source.Secret != nil {
				add("Secret", source.Secret.Name, field+".secret", source.Secret.Optional, source.Secret.Items)
			} else if source.ConfigMap != nil {
				add("ConfigMap", source.ConfigMap.Name, field+".configMap", source.ConfigMap.Optional, source.ConfigMap.Items)
			}
		}
	}
	return reads
}
