package compare

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const crdKind = "CustomResourceDefinition"

// actsOnOthers lists the kinds that change how the cluster treats other objects. They are only ever sent as a dry run.
var actsOnOthers = []string{
	"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	"APIService", "FlowSchema", "PriorityLevelConfiguration", "ResourceQuota", "LimitRange", "Namespace",
}

// mayStore holds for a sample that can stand in the cluster. A chart's cluster-scoped object may be a default class, or grant rights.
func mayStore(s sample, namespaced bool) bool {
	isToken := s.body.Object["type"] == "kubernetes.io/service-account-token" // a controller deletes one that has no account
	return (s.own || namespaced) && !isToken && !slices.Contains(actsOnOthers, s.body.GetKind())
}

// tagged is a copy of a body, under a name that nothing else in the cluster has.
func tagged(body *unstructured.Unstructured, tag string) *unstructured.Unstructured {
	body = body.DeepCopy()
	switch spec := mappingAt(body, "spec"); body.GetKind() {
	case crdKind:
		plural, _, _ := unstructured.NestedString(spec, "names", "plural")
		group, _ := spec["group"].(string)
		spec["group"] = tag + "." + group
		body.SetName(plural + "." + tag + "." + group)
	case "APIService": // its name follows from its spec
	default:
		body.SetName(body.GetName() + "-" + tag)
	}
	return body
}

// makeIdle changes a body so that it starts no pod, takes no fixed port or address, and stays until it is deleted.
func makeIdle(body *unstructured.Unstructured) {
	body.SetFinalizers(nil)
	body.SetOwnerReferences(nil)
	spec := mappingAt(body, "spec")
	switch body.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController":
		spec["replicas"] = int64(0)
	case "DaemonSet.apps":
		mappingAt(body, "spec", "template", "spec")["nodeSelector"] = map[string]any{"seatrial.dev/no-node": "true"}
	case "Job.batch":
		if spec["suspend"] != true {
			spec["parallelism"] = int64(0)
		}
	case "CronJob.batch":
		spec["suspend"] = true
	case "Pod":
		spec["schedulerName"] = "none"
		delete(spec, "nodeName")
	case "PersistentVolumeClaim":
		spec["storageClassName"] = "none"
	case crdKind + ".apiextensions.k8s.io":
		delete(spec, "conversion")
	case "Service":
		delete(spec, "externalIPs")
		delete(spec, "healthCheckNodePort")
		if spec["clusterIP"] != "None" {
			delete(spec, "clusterIP")
			delete(spec, "clusterIPs")
		}
		ports, _ := spec["ports"].([]any)
		for _, port := range ports {
			fields, _ := port.(map[string]any)
			delete(fields, "nodePort")
		}
	}
}

// mappingAt gives a mapping of the body itself, or a loose one if the body has none there.
func mappingAt(body *unstructured.Unstructured, path ...string) map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(body.Object, path...)
	if mapping, isMapping := value.(map[string]any); isMapping {
		return mapping
	}
	return map[string]any{}
}
