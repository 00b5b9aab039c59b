package apiserver

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
)

// selectorIssues finds what a workload's selector asks of its pods and their template does not give.
func selectorIssues(o manifest.Object) []Issue {
	var selector metav1.LabelSelector
	if !manifest.IsWorkload(o.Ref) ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(o.Mapping("spec", "selector"), &selector) != nil {
		return nil
	}
	const refusal = "`selector` does not match template|spec.selector: Required value|empty selector is invalid"
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return []Issue{{Problem: "has no selector", Fix: "set spec.selector.matchLabels to labels of its pods that never change.", Field: "spec", Refusal: refusal}}
	}
	given := o.PodLabels()
	issue := Issue{Fix: "give the pod template every label of the selector, with the same value. Write both with one helper.", Field: "spec.selector", Refusal: refusal}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		if wanted := selector.MatchLabels[key]; !given.Has(key) || given[key] != wanted {
			issue.Problem, issue.Field = fmt.Sprintf("selects pods by %s=%s, and its pod template does not have that label", key, wanted), "spec.selector.matchLabels."+key
			return []Issue{issue}
		}
	}
	if parsed, err := metav1.LabelSelectorAsSelector(&selector); err == nil && !parsed.Matches(given) {
		issue.Problem = "has a selector that the labels of its pod template do not match"
		return []Issue{issue}
	}
	return nil
}

func servicePortIssues(o manifest.Object) []Issue {
	service, ok := manifest.As[corev1.Service](o, "Service")
	if !ok {
		return nil
	}
	ports := service.Spec.Ports
	names := slices.DeleteFunc(each(ports, func(p corev1.ServicePort) string { return p.Name }), func(name string) bool { return name == "" })
	found := entryNames("port", "spec.ports", names, validation.IsDNS1123Label)
	if spec := service.Spec; len(ports) == 0 && spec.ClusterIP != corev1.ClusterIPNone && !slices.Contains(spec.ClusterIPs, corev1.ClusterIPNone) && spec.Type != corev1.ServiceTypeExternalName {
		found = append(found, Issue{Problem: "has no port", Fix: "add one, or render the Service only when it has one.", Field: "spec.ports", Refusal: `spec\.ports: Required`})
	}
	for i, port := range ports {
		if port.NodePort != 0 && cmp.Or(service.Spec.Type, corev1.ServiceTypeClusterIP) == corev1.ServiceTypeClusterIP {
			found = append(found, Issue{
				Problem: "is of type ClusterIP, and sets a nodePort", Fix: "write nodePort only for the types NodePort and LoadBalancer.",
				Field: "spec.ports[" + cmp.Or(port.Name, strconv.Itoa(i)) + "].nodePort", Refusal: "nodePort: Forbidden",
			})
			break
		}
	}
	if len(ports) > 1 && len(names) < len(ports) {
		found = append(found, Issue{Problem: "has several ports, and one has no name", Fix: "name every port.", Field: "spec.ports", Refusal: `ports\[\d+\]\.name: Required`})
	}
	for _, port := range repeats(each(ports, func(p corev1.ServicePort) string { return portKey(p.Port, p.Protocol) })) {
		found = append(found, Issue{Problem: "lists the port " + port + " twice", Fix: "list it once.", Field: "spec.ports", Refusal: `ports\[\d+\]: Duplicate value|duplicate entries for key \[port=`})
	}
	return found
}

// dataIssues checks the keys and the size of a ConfigMap or a Secret.
func dataIssues(o manifest.Object) (found []Issue) {
	kind := o.Body.GetKind()
	if kind != "ConfigMap" && kind != "Secret" {
		return nil
	}
	sizes := map[string]int{}
	for _, section := range []string{"data", "binaryData", "stringData"} {
		entries := o.Mapping(section)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			value, _ := entries[key].(string)
			if sizes[key] = len(value); section == "binaryData" || section == "data" && kind == "Secret" {
				sizes[key] = base64.StdEncoding.DecodedLen(len(value)-strings.Count(value, "\n")) - strings.Count(value, "=")
			}
			if len(validation.IsConfigMapKey(key)) > 0 {
				found = append(found, Issue{
					Problem: fmt.Sprintf("has the key %q, which the API server refuses", key),
					Fix:     `use only letters, digits, "-", "_" and ".". For a file in a folder, pipe its path through base.`,
					Field:   strings.Replace(section, "stringData", "data", 1) + "." + key,
					Refusal: `ata\[` + regexp.QuoteMeta(key) + `\]: Invalid value`,
				})
			}
		}
	}
	total := 0
	for _, size := range sizes {
		total += size
	}
	if total > corev1.MaxSecretSize {
		found = append(found, Issue{
			Problem: fmt.Sprintf("holds %d KiB, and the limit is %d", total>>10, corev1.MaxSecretSize>>10),
			Fix:     "split it, or put its largest files in an image or a volume.",
			Field:   "data",
			Refusal: regexp.QuoteMeta(o.Body.GetName()) + `\\?" is invalid: \S+ Too long`,
		})
	}
	return found
}
