package hooks

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// setting is a text that a container is given. Its value may be a Secret's, so only source may be shown.
type setting struct {
	source string
	// key is the name of the variable or the file. It is empty for the command.
	key, value string
	// field is the path at which the container is given it.
	field string
}

// settingsOf lists a container's command, its environment, and the files of the chart that it mounts.
func settingsOf(objects manifest.Manifest, user manifest.Object, pod *corev1.PodSpec, container corev1.Container) []setting {
	field := user.ContainerField(container.Name)
	settings := []setting{{source: "its command", value: commandOf(container), field: user.CommandField(container)}}
	read := func(kind, name, onlyKey string) []setting {
		return slices.DeleteFunc(entriesOf(objects, user, timeline.NewRef(kind, name)), func(s setting) bool { return onlyKey != "" && s.key != onlyKey })
	}
	for _, variable := range container.Env {
		values := []setting{{source: "its variable " + variable.Name, value: variable.Value}}
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			values = read("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Key)
		} else if from != nil && from.ConfigMapKeyRef != nil {
			values = read("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key)
		}
		for _, value := range values {
			value.key, value.field = variable.Name, field+".env["+variable.Name+"]"
			settings = append(settings, value)
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			settings = append(settings, read("Secret", from.SecretRef.Name, "")...)
		} else if from.ConfigMapRef != nil {
			settings = append(settings, read("ConfigMap", from.ConfigMapRef.Name, "")...)
		}
	}
	mounted := slices.DeleteFunc(slices.Clone(pod.Volumes), func(volume corev1.Volume) bool {
		return !slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name })
	})
	for _, ref := range manifest.Needs(&corev1.PodSpec{Volumes: mounted}) {
		settings = append(settings, entriesOf(objects, user, ref)...)
	}
	for i := range settings {
		settings[i].field = cmp.Or(settings[i].field, field)
	}
	return settings
}

func commandOf(container corev1.Container) string {
	return strings.Join(slices.Concat(container.Command, container.Args), " ")
}

// entriesOf lists the data of the ConfigMap or Secret that a pod names.
func entriesOf(objects manifest.Manifest, user manifest.Object, ref timeline.Ref) (entries []setting) {
	at := slices.IndexFunc(objects, func(o manifest.Object) bool { return manifest.Short(o.Ref) == ref && inOneNamespace(o, user) })
	if at < 0 {
		return nil
	}
	fields := objects[at].Fields
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		key, isData := strings.CutPrefix(path, "data.")
		if !isData {
			continue
		}
		value := fields[path]
		if ref.Kind() == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(value) // the API server refuses one that does not decode
			value = string(decoded)
		}
		entries = append(entries, setting{source: fmt.Sprintf("the key %s of %s", key, objects[at].Ref), key: key, value: value})
	}
	return entries
}

// namespaceOf is empty for an object that leaves its namespace to the engine.
func namespaceOf(o manifest.Object) string {
	if o.Body == nil {
		return ""
	}
	return o.Body.GetNamespace()
}

func inOneNamespace(a, b manifest.Object) bool {
	return namespaceOf(a) == namespaceOf(b) || namespaceOf(a) == "" || namespaceOf(b) == ""
}
