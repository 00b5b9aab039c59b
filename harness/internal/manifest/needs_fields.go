package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

// referenceFields holds, by kind, the ends of the paths at which a pod names an object.
var referenceFields = map[string][]string{
	"Secret":                {".secretKeyRef.name", ".secretRef.name", ".secret.secretName", ".secret.name"},
	"ConfigMap":             {".configMapKeyRef.name", ".configMapRef.name", ".configMap.name"},
	"ServiceAccount":        {".serviceAccountName", ".serviceAccount"},
	"PersistentVolumeClaim": {".persistentVolumeClaim.claimName"},
}

var volumeInPath = regexp.MustCompile(`\.volumes\[([^\]]+)\]`)

// NeedField is the path of a reference by which the object's pods cannot start without another object.
// It is empty if there is none. The kubelet does not set up a volume that no container mounts, but the scheduler still wants its claim.
func (o Object) NeedField(needed timeline.Ref) (first string) {
	kind, name := needed.Kind(), needed.Name()
	for path, value := range o.Fields {
		if value != name || first != "" && path > first || !slices.ContainsFunc(referenceFields[kind], func(end string) bool { return strings.HasSuffix(path, end) }) {
			continue
		}
		volume := volumeInPath.FindStringSubmatch(path)
		isUsed := volume == nil || kind == "PersistentVolumeClaim" || o.mounts(volume[1])
		if isUsed && o.Fields[path[:strings.LastIndex(path, ".")]+".optional"] != "true" {
			first = path
		}
	}
	return first
}

func (o Object) mounts(volume string) bool {
	for path, value := range o.Fields {
		if value == volume && strings.HasSuffix(path, ".volumeMounts["+volume+"].name") {
			return true
		}
	}
	return false
}

// PodPath is the path in Fields of the pod template, with its dot. It is empty for a Pod.
func (o Object) PodPath() string {
	switch o.Ref.Kind() {
	case "Pod":
		return ""
	case "CronJob":
		return "spec.jobTemplate.spec.template."
	}
	return "spec.template."
}

// ContainerField is the path of a container or an init container.
func (o Object) ContainerField(name string) string {
	if path := o.PodPath() + "spec.initContainers[" + name + "]"; o.Fields[path+".name"] != "" {
		return path
	}
	return o.PodPath() + "spec.containers[" + name + "]"
}

// CommandField is the path of a container's arguments, or else of its command, or else of the container.
func (o Object) CommandField(container corev1.Container) string {
	switch field := o.ContainerField(container.Name); {
	case len(container.Args) > 0:
		return field + ".args"
	case len(container.Command) > 0:
		return field + ".command"
	default:
		return field
	}
}

// Under gives the fields whose paths have a prefix, without it.
func (f Fields) Under(prefix string) map[string]string {
	under := map[string]string{}
	for path, value := range f {
		if rest, found := strings.CutPrefix(path, prefix); found {
			under[rest] = value
		}
	}
	return under
}

// HasPodsOf reports whether two forms of an object have one pod template.
func (o Object) HasPodsOf(other Object) bool {
	return maps.Equal(o.Fields.Under(o.PodPath()), other.Fields.Under(other.PodPath()))
}

// SecretMade is the name of the Secret that a well-known controller makes of a custom resource. It is empty for any other object.
func (o Object) SecretMade() string {
	var named string
	switch o.Ref.Kind() {
	case "Certificate":
		return o.Fields["spec.secretName"]
	case "VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret":
		return o.Fields["spec.destination.name"]
	case "ExternalSecret":
		named = o.Fields["spec.target.name"]
	case "SealedSecret", "OnePasswordItem":
	default:
		return ""
	}
	if named == "" {
		return o.Ref.Name()
	}
	return named
}
