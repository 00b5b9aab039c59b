package manifest

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Reference is one place at which a pod names a Secret, a ConfigMap, a ServiceAccount or a claim.
type Reference struct {
	// Ref is short: the object is in the pod's own namespace. Field is the path of its name.
	Ref   timeline.Ref
	Field string
	// Key is empty if the container gets every key. KeyField is empty unless the pod asks for that key by name.
	Key, KeyField string
	Optional      bool
	// Unmounted marks a volume that no container mounts, and which the kubelet therefore skips.
	Unmounted bool
	// AtStart marks the environment and what is mounted by subPath, whose changes a running container never sees.
	AtStart bool
}

// NeedsKey reports whether the pod cannot start without Key.
func (r Reference) NeedsKey() bool { return r.KeyField != "" && !r.Optional }

// References lists those of the object's pods. Callers share them, and must not change them.
func (o Object) References() []Reference { return Once(o, references) }

func references(o Object) (all []Reference) {
	pod := o.PodSpec()
	if pod == nil {
		return nil
	}
	if account := pod.ServiceAccountName; account != "" && account != "default" {
		field := "serviceAccountName"
		if account == pod.DeprecatedServiceAccount {
			field = "serviceAccount"
		}
		all = append(all, Reference{Ref: timeline.NewRef("ServiceAccount", account), Field: o.PodField(field)})
	}
	subPaths := map[string][]string{}
	for _, container := range o.Containers() {
		all = append(all, environmentReferences(container)...)
		for _, mount := range container.VolumeMounts {
			subPaths[mount.Name] = append(subPaths[mount.Name], mount.SubPath)
		}
	}
	for _, volume := range pod.Volumes {
		all = append(all, volumeReferences(volume, o.PodField("volumes["+volume.Name+"]"), subPaths[volume.Name])...)
	}
	// Kubernetes puts this one in every namespace and mounts it in every pod.
	return slices.DeleteFunc(all, func(r Reference) bool { return r.Ref == "ConfigMap/kube-root-ca.crt" })
}

func environmentReferences(container Container) (all []Reference) {
	add := func(kind, name, key, path string, optional *bool) {
		r := Reference{Ref: timeline.NewRef(kind, name), Field: container.Field(path + ".name"), Optional: ptr.Deref(optional, false)}
		if r.AtStart = true; key != "" {
			r.Key, r.KeyField = key, container.Field(path+".key")
		}
		all = append(all, r)
	}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.SecretKeyRef != nil:
			ref := from.SecretKeyRef
			add("Secret", ref.Name, ref.Key, "env["+variable.Name+"].valueFrom.secretKeyRef", ref.Optional)
		case from.ConfigMapKeyRef != nil:
			ref := from.ConfigMapKeyRef
			add("ConfigMap", ref.Name, ref.Key, "env["+variable.Name+"].valueFrom.configMapKeyRef", ref.Optional)
		}
	}
	for i, from := range container.EnvFrom {
		if path := "envFrom[" + strconv.Itoa(i) + "]"; from.SecretRef != nil {
			add("Secret", from.SecretRef.Name, "", path+".secretRef", from.SecretRef.Optional)
		} else if from.ConfigMapRef != nil {
			add("ConfigMap", from.ConfigMapRef.Name, "", path+".configMapRef", from.ConfigMapRef.Optional)
		}
	}
	return all
}

// volumeReferences takes the subPath of each mount of the volume, which is empty for a mount of the whole.
func volumeReferences(volume corev1.Volume, path string, subPaths []string) (all []Reference) {
	add := func(kind, name, nameField string, optional *bool, items []corev1.KeyToPath) {
		whole := Reference{Ref: timeline.NewRef(kind, name), Field: path + nameField, Optional: ptr.Deref(optional, false)}
		whole.Unmounted = len(subPaths) == 0
		all = append(all, whole.byKey(items, subPaths)...)
	}
	switch {
	case volume.PersistentVolumeClaim != nil: // the scheduler wants it, mounted or not
		claim := timeline.NewRef("PersistentVolumeClaim", volume.PersistentVolumeClaim.ClaimName)
		return []Reference{{Ref: claim, Field: path + ".persistentVolumeClaim.claimName"}}
	case volume.Secret != nil:
		add("Secret", volume.Secret.SecretName, ".secret.secretName", volume.Secret.Optional, volume.Secret.Items)
	case volume.ConfigMap != nil:
		add("ConfigMap", volume.ConfigMap.Name, ".configMap.name", volume.ConfigMap.Optional, volume.ConfigMap.Items)
	case volume.Projected != nil:
		for i, source := range volume.Projected.Sources {
			if field := ".projected.sources[" + strconv.Itoa(i) + "]"; source.Secret != nil {
				add("Secret", source.Secret.Name, field+".secret.name", source.Secret.Optional, source.Secret.Items)
			} else if source.ConfigMap != nil {
				add("ConfigMap", source.ConfigMap.Name, field+".configMap.name", source.ConfigMap.Optional, source.ConfigMap.Items)
			}
		}
	}
	return all
}

// byKey splits the reference of a volume into one for each of its items, or else for each of its mounts.
func (r Reference) byKey(items []corev1.KeyToPath, subPaths []string) (all []Reference) {
	source := r.Field[:strings.LastIndex(r.Field, ".")]
	switch {
	case len(items) > 0:
		for i, item := range items {
			r.Key, r.KeyField = item.Key, source+".items["+strconv.Itoa(i)+"].key"
			r.AtStart = slices.ContainsFunc(subPaths, func(subPath string) bool { return strings.HasPrefix(item.Path+"/", subPath+"/") })
			all = append(all, r)
		}
	case r.Unmounted:
		return []Reference{r}
	default:
		for _, subPath := range subPaths {
			r.Key, r.AtStart = subPath, subPath != ""
			all = append(all, r)
		}
	}
	return all
}

// Needs lists the objects that a pod names, and does not call optional.
func Needs(pod *corev1.PodSpec) []timeline.Ref {
	return referenced(pod, func(r Reference) bool { return !r.Optional })
}

func readsAtStart(pod *corev1.PodSpec) []timeline.Ref {
	return referenced(pod, func(r Reference) bool { return r.AtStart })
}

func referenced(pod *corev1.PodSpec, keep func(Reference) bool) (refs []timeline.Ref) {
	for _, r := range references(Object{Ref: "Pod/", pod: pod}) {
		if keep(r) {
			refs = append(refs, r.Ref)
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// KeysOf lists the keys of a Secret or ConfigMap that the manifest's pods ask for, and do not call optional.
func (m Manifest) KeysOf(ref timeline.Ref) (keys []string) {
	for _, object := range m {
		for _, r := range object.References() {
			if r.NeedsKey() && r.Ref == Short(ref) {
				keys = append(keys, r.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// NeededKeys is KeysOf for one object.
func (o Object) NeededKeys(ref timeline.Ref) []string { return Manifest{o}.KeysOf(ref) }
