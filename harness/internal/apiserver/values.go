package apiserver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	corev1 "k8s.io/api/core/v1"
)

// A value that is unset, or that two settings both write, renders well and is refused by the API server.

const requireValue = "give its value a default, or pipe it through required."

// emptyNames finds references that have rendered as nothing.
func emptyNames(o manifest.Object) (found []Issue) {
	need := func(value, field string) {
		if value == "" && !slices.ContainsFunc(found, func(told Issue) bool { return told.Field == field }) {
			found = append(found, Issue{
				Problem: "leaves " + field + " empty", Fix: requireValue, Field: field,
				Refusal: field[strings.LastIndexAny(field[:strings.LastIndex(field, ".")], ".]")+1:] + `: (Required value|Invalid value: \\?"\\?")`,
			})
		}
	}
	for _, container := range o.Containers() {
		need(container.Image, container.Field("image"))
	}
	for _, reference := range o.References() {
		if variable, ofKey := strings.CutSuffix(reference.Field, "KeyRef.name"); ofKey {
			need(reference.Key, variable+"KeyRef.key")
		}
		need(reference.Ref.Name(), reference.Field)
	}
	return found
}

func containerConflicts(container manifest.Container) (found []Issue) {
	for _, variable := range container.Env {
		if variable.Value != "" && variable.ValueFrom != nil {
			found = append(found, Issue{
				Problem: fmt.Sprintf("gives %s both a value and a valueFrom in container %s", variable.Name, container.Name),
				Fix:     "write only one of the two.", Field: container.Path + ".env[" + variable.Name + "]", Refusal: "may not be specified when `value` is not empty",
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(container.Resources.Limits)) {
		if request, limit := container.Resources.Requests[name], container.Resources.Limits[name]; request.Cmp(limit) > 0 {
			found = append(found, Issue{
				Problem: fmt.Sprintf("requests %s of %s in container %s, which is above its limit of %s", &request, name, container.Name, &limit),
				Fix:     "lower the request, or raise the limit.", Field: container.Path + ".resources.requests." + string(name), Refusal: "must be less than or equal to " + string(name) + " limit",
			})
		}
	}
	return found
}

func restartPolicyIssues(o manifest.Object) []Issue {
	kind, pod := o.Ref.Kind(), o.PodSpec()
	issue := Issue{Field: o.PodField("restartPolicy"), Refusal: "restartPolicy: (Required|Unsupported) value"}
	switch always := pod.RestartPolicy == "" || pod.RestartPolicy == corev1.RestartPolicyAlways; {
	case always && (kind == "Job" || kind == "CronJob"):
		issue.Problem, issue.Fix = "has pods that always restart, which a Job may not have", "set restartPolicy to Never or OnFailure in the pod's spec."
	case !always && kind != "Job" && kind != "CronJob" && kind != "Pod":
		issue.Problem, issue.Fix = "has a restartPolicy other than Always, which only pods that are meant to end may have", "remove it."
	default:
		return nil
	}
	return []Issue{issue}
}

// specConflicts finds settings of a spec that exclude each other.
func specConflicts(o manifest.Object) []Issue {
	spec := o.Mapping("spec")
	isZero := func(field string) bool {
		return strings.TrimSuffix(o.Text("spec", "strategy", "rollingUpdate", field), "%") == "0"
	}
	switch kind := o.Body.GetKind(); {
	case kind == "PodDisruptionBudget" && spec["minAvailable"] != nil && spec["maxUnavailable"] != nil:
		return []Issue{{
			Problem: "sets both minAvailable and maxUnavailable", Field: "spec.maxUnavailable", Refusal: "cannot be both set",
			Fix: "write only one. A user cannot easily unset a default, so let the value that has none win.",
		}}
	case kind == "Deployment" && o.Text("spec", "strategy", "type") == "Recreate" && o.Mapping("spec", "strategy", "rollingUpdate") != nil:
		return []Issue{{
			Problem: "has the strategy Recreate together with rollingUpdate", Field: "spec.strategy.rollingUpdate",
			Refusal: "may not be specified when strategy `type` is 'Recreate'",
			Fix:     "write rollingUpdate only for the strategy RollingUpdate.",
		}}
	case kind == "Deployment" && isZero("maxSurge") && isZero("maxUnavailable"):
		return []Issue{{
			Problem: "has 0 for both maxSurge and maxUnavailable", Field: "spec.strategy.rollingUpdate", Refusal: "may not be 0 when `maxSurge` is 0",
			Fix: "raise one of them, or no pod could ever be replaced.",
		}}
	}
	return nil
}
