package apiserver

import (
	"slices"
	"strings"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// immutableFields lists what the API server lets nobody change, by group and kind. See mayYetChange for the exceptions.
var immutableFields = map[string][]string{
	"Deployment.apps":       {"spec.selector"},
	"DaemonSet.apps":        {"spec.selector"},
	"ReplicaSet.apps":       {"spec.selector"},
	"StatefulSet.apps":      {"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"},
	"Job.batch":             {"spec.template", "spec.selector", "spec.completions", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex"},
	"Pod":                   {"spec"},
	"PersistentVolumeClaim": {"spec"},
	"PersistentVolume":      {"spec.csi", "spec.hostPath", "spec.local", "spec.nfs", "spec.volumeMode"},
	"Service":               {"spec.clusterIP"},
	"Secret":                {"type"},

	"RoleBinding.rbac.authorization.k8s.io":         {"roleRef.kind", "roleRef.name"},
	"ClusterRoleBinding.rbac.authorization.k8s.io":  {"roleRef.kind", "roleRef.name"},
	"StorageClass.storage.k8s.io":                   {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"CSIDriver.storage.k8s.io":                      {"spec.attachRequired", "spec.volumeLifecycleModes"},
	"PriorityClass.scheduling.k8s.io":               {"value", "preemptionPolicy"},
	"IngressClass.networking.k8s.io":                {"spec.controller"},
	"RuntimeClass.node.k8s.io":                      {"handler"},
	"CustomResourceDefinition.apiextensions.k8s.io": {"spec.scope", "spec.names.kind"},
}

// defaults holds, by the last part of a path, the values that the API server may fill in. To write one out, or to stop doing so, changes nothing.
var defaults = map[string][]string{
	"podManagementPolicy": {"OrderedReady"}, "volumeMode": {"Filesystem"}, "phase": {"Pending"}, "type": {"Opaque"},
	"apiVersion": {"v1"}, "kind": {"PersistentVolumeClaim"}, "completions": {"1"}, "completionMode": {"NonIndexed"},
	"imagePullPolicy": {"IfNotPresent", "Always"}, "restartPolicy": {"Always"}, "dnsPolicy": {"ClusterFirst"}, "schedulerName": {"default-scheduler"},
	"terminationGracePeriodSeconds": {"30"}, "terminationMessagePath": {"/dev/termination-log"}, "terminationMessagePolicy": {"File"},
	"protocol": {"TCP"}, "defaultMode": {"420"}, "scheme": {"HTTP"}, "path": {"/"},
	"timeoutSeconds": {"1"}, "periodSeconds": {"10"}, "successThreshold": {"1"}, "failureThreshold": {"3"}, "initialDelaySeconds": {"0"},
	"readOnly": {"false"}, "hostNetwork": {"false"}, "hostPID": {"false"}, "hostIPC": {"false"}, "stdin": {"false"}, "tty": {"false"},
	"reclaimPolicy": {"Delete"}, "volumeBindingMode": {"Immediate"}, "preemptionPolicy": {"PreemptLowerPriority"},
	"attachRequired": {"true"}, "volumeLifecycleModes": {`["Persistent"]`},
}

// ImmutableChanges lists the paths at which the API server would refuse to change a stored object into the next.
// Changed gives the paths that the write changes, of those that start with one of the prefixes.
func ImmutableChanges(stored, next manifest.Object, changed func(prefixes ...string) []string) []string {
	fields := immutableFields[next.Body.GroupVersionKind().GroupKind().String()]
	if kind := next.Ref.Kind(); (kind == "Secret" || kind == "ConfigMap") && stored.Fields["immutable"] == "true" {
		fields = slices.Concat(fields, []string{"data", "binaryData", "immutable"})
	}
	if len(fields) == 0 {
		return nil
	}
	return slices.DeleteFunc(changed(fields...), func(path string) bool {
		return !manifest.IsWithin(path, fields...) || storedAlike(path, stored, next) || mayYetChange(path, stored, next)
	})
}

// storedAlike reports whether two spellings of a field come to the same once the API server has stored them.
func storedAlike(path string, stored, next manifest.Object) bool {
	before, after := valueAt(stored, path), valueAt(next, path)
	switch {
	case before == after:
		return !slices.Contains(next.Random, path)
	case before == "" || after == "":
		isUsers := strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "parameters.") || strings.Contains(strings.ToLower(path), "labels.")
		return !isUsers && slices.Contains(defaults[path[strings.LastIndex(path, ".")+1:]], before+after)
	}
	comparison, areQuantities := compareQuantities(before, after)
	return strings.Contains(path, "resources.") && areQuantities && comparison == 0
}

func valueAt(o manifest.Object, path string) string {
	if value := o.Fields[path]; value != "null" {
		return value
	}
	return ""
}

func compareQuantities(a, b string) (comparison int, ok bool) {
	first, firstErr := apiresource.ParseQuantity(a)
	second, secondErr := apiresource.ParseQuantity(b)
	return first.Cmp(second), firstErr == nil && secondErr == nil
}

// mayYetChange holds for the exceptions, and where only the cluster knows the value that it gave to an unset field.
func mayYetChange(path string, stored, next manifest.Object) bool {
	before, after := valueAt(stored, path), valueAt(next, path)
	switch next.Ref.Kind() {
	case "Job":
		field, inTemplate := strings.CutPrefix(path, "spec.template.")
		scheduling := []string{"metadata", "spec.nodeSelector", "spec.affinity", "spec.tolerations", "spec.schedulingGates"}
		return path == "spec.completions" && next.Fields["spec.completionMode"] == "Indexed" ||
			stored.Fields["spec.suspend"] == "true" && inTemplate && manifest.IsWithin(field, scheduling...)
	case "Pod":
		return MayChangeInPod(path) || manifest.IsWithin(path, "spec.schedulingGates")
	case "PersistentVolumeClaim":
		if manifest.IsWithin(path, "spec.resources.requests") {
			comparison, _ := compareQuantities(before, after)
			return comparison <= 0
		}
		return path == "spec.volumeAttributesClassName" || before == "" && (path == "spec.storageClassName" || path == "spec.volumeName")
	case "Service":
		return after == "" || stored.Fields["spec.type"] == "ExternalName"
	}
	return false
}

// MayChangeInPod reports whether a path is one of the few in a pod's spec that an update may change.
func MayChangeInPod(path string) bool {
	return strings.HasSuffix(path, "].image") || path == "spec.activeDeadlineSeconds" || manifest.IsWithin(path, "spec.tolerations")
}
