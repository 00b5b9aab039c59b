package apiserver

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// refusedMembers lists what the server would refuse in the first pod and the claims of a StatefulSet, by the paths of their templates.
// It takes a set whose templates it would refuse in any other workload.
func (s Server) refusedMembers(set manifest.Object) (found []Refusal) {
	create := func(kind, name string, spec any, templatePath string) {
		body := map[string]any{"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": name}, "spec": spec}
		for _, refusal := range s.Write(nil, Write{Body: &unstructured.Unstructured{Object: body}, Method: Whole}).Refusals {
			refusal.Field = templatePath + "." + refusal.Field
			found = append(found, refusal)
		}
	}
	pod := maps.Clone(set.Mapping("spec", "template", "spec"))
	if pod == nil {
		pod = map[string]any{}
	}
	volumes, _ := pod["volumes"].([]any)
	volumes = slices.Clone(volumes)
	claims, _ := set.Mapping("spec")["volumeClaimTemplates"].([]any)
	for i, item := range claims {
		claim, _ := item.(map[string]any)
		name, _, _ := unstructured.NestedString(claim, "metadata", "name")
		create("PersistentVolumeClaim", name+"-0", claim["spec"], fmt.Sprintf("spec.volumeClaimTemplates[%d]", i))

		// The controller lets a claim take the place of a volume of its name.
		volume := map[string]any{"name": name, "persistentVolumeClaim": map[string]any{"claimName": "claim"}}
		if at := positionOf(volumes, fmt.Sprintf("name=%q", name)); at >= 0 {
			volumes[at] = volume
		} else {
			volumes = append(volumes, volume)
		}
	}
	pod["volumes"] = volumes
	create("Pod", "pod", pod, "spec.template")
	return found
}
