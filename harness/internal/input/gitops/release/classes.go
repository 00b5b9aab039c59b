package release

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// classKinds are by the field that names one.
var classKinds = map[string]string{"storageClassName": "StorageClass", "ingressClassName": "IngressClass", "priorityClassName": "PriorityClass"}

// IsClass reports whether objects name those of a kind as their class.
func IsClass(kind string) bool { return slices.Contains(slices.Collect(maps.Values(classKinds)), kind) }

// ClassesOf lists the classes that some objects name and lack, sorted.
func ClassesOf(rendered manifest.Manifest) (refs []timeline.Ref) {
	for _, o := range lists.Filter(rendered, func(o manifest.Object) bool { return !o.IsCRD() }) {
		for path, name := range o.Fields {
			if kind := classKinds[path[strings.LastIndex(path, ".")+1:]]; kind != "" && name != "" && name != "null" {
				refs = append(refs, timeline.NewRef(kind, name))
			}
		}
	}
	slices.Sort(refs)
	return lists.Filter(slices.Compact(refs), func(ref timeline.Ref) bool {
		_, inChart := rendered.Find(ref)
		return !inChart && ref != "StorageClass/standard" // the test cluster has its own
	})
}

// StandInFor is a class of the same name that works on a test cluster. It is never the default.
func StandInFor(class *unstructured.Unstructured) map[string]any {
	body := map[string]any{"apiVersion": class.GetAPIVersion(), "kind": class.GetKind(), "metadata": map[string]any{"name": class.GetName()}}
	switch class.GetKind() {
	case "StorageClass":
		body["provisioner"], body["volumeBindingMode"] = manifest.StandInProvisioner, "WaitForFirstConsumer"
		body["allowVolumeExpansion"] = class.Object["allowVolumeExpansion"] == true
	case "IngressClass":
		body["spec"] = map[string]any{"controller": "seatrial.dev/stand-in"}
	default:
		body["value"] = class.Object["value"]
	}
	return body
}
