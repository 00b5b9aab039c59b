package waits

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// spec is what the chart tells one container. It holds nothing from a Secret.
type spec struct {
	// script is its command and arguments with their variables filled in, and the scripts of ConfigMaps that those name.
	script string
	env    map[string]string
	// files are the other entries of the ConfigMaps that it mounts.
	files []string
}

var (
	variable = regexp.MustCompile(`\$\((\w+)\)|\$\{(\w+)(?::?-[^}]*)?\}|\$(\w+)`)
	// ownNamespace is how a script commonly learns its namespace.
	ownNamespace = regexp.MustCompile(`\$\(cat /var/run/secrets/kubernetes\.io/serviceaccount/namespace\)`)
)

func readSpec(chart manifest.Manifest, pod *corev1.PodSpec, container corev1.Container, namespace string) spec {
	s := spec{env: map[string]string{}}
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil {
			for key, value := range configMapData(chart, source.ConfigMapRef.Name) {
				s.env[source.Prefix+key] = value
			}
		}
	}
	for _, v := range container.Env {
		switch from := v.ValueFrom; {
		case from == nil:
			s.env[v.Name] = s.expand(v.Value)
		case from.ConfigMapKeyRef != nil:
			s.env[v.Name] = configMapData(chart, from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key]
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			s.env[v.Name] = namespace
		default:
			delete(s.env, v.Name)
		}
	}
	command := strings.Join(slices.Concat(container.Command, container.Args), " ")
	s.script = command
	for _, name := range mountedConfigMaps(pod, container) {
		data := configMapData(chart, name)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if hasWord(command, key) && (strings.HasSuffix(key, ".sh") || strings.HasPrefix(data[key], "#!")) {
				s.script += "\n" + data[key]
			} else {
				s.files = append(s.files, data[key])
			}
		}
	}
	s.script = s.expand(ownNamespace.ReplaceAllLiteralString(s.script, namespace))
	return s
}

// expand fills in variables as the kubelet and a shell write them. One that is not known keeps its $, which no address has.
func (s spec) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Join(variable.FindStringSubmatch(reference)[1:], "")
		return cmp.Or(s.env[name], "$"+name)
	})
}

// text is all that the container is told.
func (s spec) text() string {
	return strings.Join(slices.Concat([]string{s.script}, s.files, slices.Sorted(maps.Values(s.env))), "\n")
}

func mountedConfigMaps(pod *corev1.PodSpec, container corev1.Container) (names []string) {
	for _, volume := range pod.Volumes {
		if !slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name }) {
			continue
		}
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
		if volume.Projected != nil {
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					names = append(names, source.ConfigMap.Name)
				}
			}
		}
	}
	return names
}

func configMapData(chart manifest.Manifest, name string) map[string]string {
	object, _ := chart.Find(timeline.NewRef("ConfigMap", name))
	if object.Body == nil {
		return nil
	}
	data, _, _ := unstructured.NestedStringMap(object.Body.Object, "data")
	return data
}
