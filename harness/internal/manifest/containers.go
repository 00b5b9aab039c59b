package manifest

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// PlacedContainer is a container with its path in Fields.
type PlacedContainer struct {
	corev1.Container
	Path string
}

// PodPath is the path in Fields of the spec of the pods that a kind makes.
func PodPath(kind string) string { return strings.Join(append(templatePath(kind), "spec"), ".") }

func templatePath(kind string) []string {
	switch kind {
	case "Pod":
		return nil
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

// ContainersOf lists the init containers and the containers of a pod spec, which belongs to an object of that kind.
func ContainersOf(kind string, pod *corev1.PodSpec) (all []PlacedContainer) {
	for _, container := range pod.InitContainers {
		all = append(all, PlacedContainer{container, PodPath(kind) + ".initContainers[" + container.Name + "]"})
	}
	for _, container := range pod.Containers {
		all = append(all, PlacedContainer{container, PodPath(kind) + ".containers[" + container.Name + "]"})
	}
	return all
}
