package manifest

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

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
	return maps.Equal(o.Fields.Under(o.TemplateField("")), other.Fields.Under(other.TemplateField("")))
}
