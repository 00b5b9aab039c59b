package facts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ControllerWrite is what the cluster does to an object by itself, between two deployments. Its values stand for any.
type ControllerWrite struct {
	apiserver.Amendment
	// Field starts the paths that it sets.
	Field string
	// Does tells it in a sentence, with no full stop.
	Does string
	// Unless ends a sentence with the case in which it does not happen. It is empty for a write that is sure to come.
	Unless string
	// contested marks one whose field the next deployment sends too.
	contested bool
}

const controllerManager = "kube-controller-manager"

// controllerWrites lists those that follow a step's write of an object, as far as they can decide the answer to its next form.
func (p *Prediction) controllerWrites(o, next manifest.Object) []ControllerWrite {
	switch o.Body.GroupVersionKind().GroupKind().String() {
	case ClaimKind:
		return claimWrites(o, next)
	case "Pod":
		return []ControllerWrite{{
			Amendment: apiserver.Amendment{Patch: `{"spec": {"nodeName": "` + cmp.Or(o.Text("spec", "nodeName"), "node") + `"}}`},
			Field:     "spec.nodeName", Does: "The scheduler sets spec.nodeName", contested: isBlank(next, "nodeName"),
		}}
	case "ClusterRole.rbac.authorization.k8s.io":
		return p.aggregation(o, next)
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		return caInjections(o, next)
	}
	return p.autoscaling(o, next)
}

// isBlank reports whether an object's spec has a key with no value, which a write takes for a request to clear the field.
func isBlank(o manifest.Object, key string) bool {
	_, has := o.Mapping("spec")[key]
	return has && o.Text("spec", key) == ""
}

func claimWrites(claim, next manifest.Object) []ControllerWrite {
	// The capacity is the size that was asked for, so that the claim may grow and not shrink.
	bound := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, claim.Text("spec", "resources", "requests", "storage"))
	found := []ControllerWrite{{Amendment: apiserver.Amendment{Patch: bound}, Field: "status"}}
	if claim.Text("spec", "volumeName") == "" {
		found = append(found, ControllerWrite{
			Amendment: apiserver.Amendment{Patch: `{"spec": {"volumeName": "volume"}}`, Manager: controllerManager},
			Field:     "spec.volumeName", Does: "Kubernetes sets spec.volumeName when it binds the claim",
			Unless: "the claim is not bound yet", contested: isBlank(next, "volumeName"),
		})
	}
	if claim.Mapping("spec")["storageClassName"] == nil && claim.Text("metadata", "annotations", "volume.beta.kubernetes.io/storage-class") == "" {
		found = append(found, ControllerWrite{
			Amendment: apiserver.Amendment{Patch: `{"spec": {"storageClassName": "default.class"}}`},
			Field:     "spec.storageClassName", Does: "Kubernetes sets spec.storageClassName to the default class",
			Unless: "the cluster has no default class, or the chart now names that one", contested: isBlank(next, "storageClassName"),
		})
	}
	return found
}

// autoscaling is the write of an autoscaler, which is sure to come if the chart's count is outside its bounds.
func (p *Prediction) autoscaling(workload, next manifest.Object) []ControllerWrite {
	if next.Text("spec", "replicas") == "" || ReplicasOf(workload) == 0 {
		return nil
	}
	scalers := once(p.Step, "scalers", func() map[timeline.Ref]manifest.Object { return Scalers(slices.Concat(p.Ordinary(), p.Supplied)) })
	scaler, isScaled := scalers[manifest.Short(workload.Ref)]
	if !isScaled || p.NamespaceOf(scaler) != p.NamespaceOf(workload) {
		return nil
	}
	const mostOfKEDA = "100"
	most, _ := strconv.ParseInt(cmp.Or(scaler.Text("spec", "maxReplicas"), scaler.Text("spec", "maxReplicaCount"), mostOfKEDA), 10, 32)
	fewest, counts := max(1, MinReplicas(scaler)), []int32{ReplicasOf(workload), ReplicasOf(next)}
	isAllowed := func(count int32) bool { return fewest <= count && count <= int32(most) }
	count, scales := lists.First([]int32{fewest, fewest + 1, fewest + 2}, func(n int32) bool { return isAllowed(n) && !slices.Contains(counts, n) })
	if !scales {
		return nil
	}
	w := ControllerWrite{
		Amendment: apiserver.Amendment{Patch: fmt.Sprintf(`{"spec": {"replicas": %d}}`, count), Manager: controllerManager},
		Field:     "spec.replicas", Does: fmt.Sprintf("%s sets spec.replicas, to between %d and %d", At(scaler), fewest, most), contested: true,
	}
	if IsCustom(scaler) || slices.ContainsFunc(counts, isAllowed) {
		w.Unless = "it has the chart's count at that moment"
	}
	return []ControllerWrite{w}
}

// aggregation is the write that gives a ClusterRole the rules of those that it selects.
func (p *Prediction) aggregation(role, next manifest.Object) []ControllerWrite {
	var rule rbacv1.AggregationRule
	written := role.Mapping("aggregationRule")
	if written == nil || next.Body.Object["rules"] == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(written, &rule) != nil {
		return nil
	}
	isSelected := func(o manifest.Object) bool {
		rules, _ := o.Body.Object["rules"].([]any)
		return o.Ref.Kind() == "ClusterRole" && o.Ref != role.Ref && len(rules) > 0 &&
			slices.ContainsFunc(rule.ClusterRoleSelectors, func(given metav1.LabelSelector) bool {
				selector, err := metav1.LabelSelectorAsSelector(&given)
				return err == nil && selector.Matches(labels.Set(o.Body.GetLabels()))
			})
	}
	var rules []any
	for _, selected := range lists.Filter(slices.Concat(p.Ordinary(), p.Supplied), isSelected) {
		rules = append(rules, selected.Body.Object["rules"].([]any)...)
	}
	w := ControllerWrite{Field: "rules", Does: "Kubernetes fills the rules from the ClusterRoles that aggregationRule selects", contested: true}
	if len(rules) == 0 {
		rules, w.Unless = []any{rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{"/"}}}, "it selects none"
	}
	patch, _ := json.Marshal(map[string]any{"rules": rules}) // they were decoded from JSON
	w.Amendment = apiserver.Amendment{Patch: string(patch), Manager: "clusterrole-aggregation-controller"}
	return []ControllerWrite{w}
}

// caInjections are the writes of cert-manager to the webhooks for which the chart has a caBundle of its own.
func caInjections(configuration, next manifest.Object) (found []ControllerWrite) {
	const annotation = "cert-manager.io/inject-ca-from"
	if configuration.Text("metadata", "annotations", annotation)+configuration.Text("metadata", "annotations", annotation+"-secret") == "" {
		return nil
	}
	webhooks, _ := configuration.Body.Object["webhooks"].([]any)
	for i, item := range webhooks {
		webhook, _ := item.(map[string]any)
		name := manifest.EntryName(webhook, i)
		field := "webhooks[" + name + "].clientConfig.caBundle"
		if _, isWritten := next.Fields[field]; isWritten {
			patch := fmt.Sprintf(`{"webhooks": [{"name": %q, "clientConfig": {"caBundle": "Q0E="}}]}`, name)
			found = append(found, ControllerWrite{
				Amendment: apiserver.Amendment{Patch: patch, Manager: "cert-manager-cainjector"},
				Field:     field, Does: "cert-manager sets the caBundle, as the annotation " + annotation + " asks",
				Unless: "cert-manager does not run in the cluster, or the chart has the same certificate", contested: true,
			})
		}
	}
	return found
}

// controllerBehind finds the write that sets one of the paths.
func controllerBehind(all []ControllerWrite, paths ...string) (ControllerWrite, bool) {
	return lists.First(all, func(w ControllerWrite) bool {
		return w.Does != "" && slices.ContainsFunc(paths, func(path string) bool { return manifest.IsWithin(path, w.Field) })
	})
}
