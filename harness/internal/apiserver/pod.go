package apiserver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
)

const initDeadlineFix = "give the init container a time-out of its own, and the Deployment a progressDeadlineSeconds."

func podIssues(o manifest.Object, builtIn bool) (found []Issue) {
	pod := o.PodSpec()
	if pod == nil {
		return nil
	}
	path, containers := o.TemplateField("spec"), o.Containers()
	for _, container := range containers {
		found = append(found, repeatedVariables(container, builtIn)...)
	}
	if !builtIn {
		return found // its operator may add what the spec lacks
	}
	if manifest.IsWorkload(o.Ref) && pod.ActiveDeadlineSeconds != nil {
		found = append(found, Issue{
			Problem: "has activeDeadlineSeconds on its pod template, which only pods that are meant to end may have",
			Fix:     initDeadlineFix, Field: path + ".activeDeadlineSeconds", Refusal: "activeDeadlineSeconds",
		})
	}
	volumes := each(pod.Volumes, func(v corev1.Volume) string { return v.Name })
	found = slices.Concat(found, emptyNames(o), restartPolicyIssues(o),
		entryNames("volume", path+".volumes", volumes, validation.IsDNS1123Label),
		entryNames("container", path+".containers",
			each(containers, func(c manifest.Container) string { return c.Name }), validation.IsDNS1123Label),
		mergedTwice("the image pull secret", path+".imagePullSecrets", each(pod.ImagePullSecrets, func(s corev1.LocalObjectReference) string { return s.Name })),
		mergedTwice("the host alias", path+".hostAliases", each(pod.HostAliases, func(a corev1.HostAlias) string { return a.IP })))
	templates, _ := o.Mapping("spec")["volumeClaimTemplates"].([]any)
	for _, item := range templates {
		template, _ := item.(map[string]any)
		name, _, _ := unstructured.NestedFieldNoCopy(template, "metadata", "name")
		volumes = append(volumes, fmt.Sprint(name))
	}
	for _, container := range containers {
		found = slices.Concat(found, mountIssues(container, volumes), containerPortIssues(container), containerConflicts(container))
	}
	return found
}

func repeatedVariables(container manifest.Container, builtIn bool) (found []Issue) {
	for _, name := range repeats(each(container.Env, func(v corev1.EnvVar) string { return v.Name })) {
		issue := Issue{
			Problem: fmt.Sprintf("sets %s twice in container %s", name, container.Name),
			Fix:     "set it once: merge the chart's variables with the user's before writing them.",
			Field:   container.Path + ".env[" + name + "]",
			Refusal: "duplicate entries", RefusedBy: ServerSideApply,
			Passing: "This engine lets the last one take effect. " + serverSideRefuses,
		}
		if !builtIn {
			issue.RefusedBy, issue.Passing = OwnSchema, "The last one takes effect. Server-side apply refuses it, if the CRD merges variables by name."
		}
		found = append(found, issue)
	}
	return found
}

func mountIssues(container manifest.Container, volumes []string) (found []Issue) {
	for _, mount := range container.VolumeMounts {
		if !slices.Contains(volumes, mount.Name) {
			found = append(found, Issue{
				Problem: fmt.Sprintf("mounts %q in container %s, and has no volume of that name", mount.Name, container.Name),
				Fix:     "add the volume, or write the mount under the same condition as the volume.",
				Field:   container.Path + ".volumeMounts[" + mount.Name + "]",
				Refusal: `name: Not found: \\?"` + regexp.QuoteMeta(mount.Name),
			})
		}
	}
	for _, path := range repeats(each(container.VolumeMounts, func(m corev1.VolumeMount) string { return m.MountPath })) {
		found = append(found, Issue{
			Problem: fmt.Sprintf("mounts two volumes at %s in container %s", path, container.Name),
			Fix:     "mount only one there.",
			Field:   container.Path + ".volumeMounts",
			Refusal: regexp.QuoteMeta(path) + `\\?"(: must be unique|\])`,
		})
	}
	return found
}

func containerPortIssues(container manifest.Container) []Issue {
	names := slices.DeleteFunc(each(container.Ports, func(p corev1.ContainerPort) string { return p.Name }), func(name string) bool { return name == "" })
	numbers := each(container.Ports, func(p corev1.ContainerPort) string { return portKey(p.ContainerPort, p.Protocol) })
	return slices.Concat(entryNames("port", container.Path+".ports", names, validation.IsValidPortName), mergedTwice("the port", container.Path+".ports", numbers))
}

func portKey(number int32, protocol corev1.Protocol) string {
	return fmt.Sprintf("%d/%s", number, cmp.Or(protocol, corev1.ProtocolTCP))
}
