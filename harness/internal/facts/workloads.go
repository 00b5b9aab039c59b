package facts

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ReplicasOf is what a rendered workload asks for, or the default.
func ReplicasOf(workload manifest.Object) int32 {
	replicas, err := strconv.ParseInt(workload.Text("spec", "replicas"), 10, 32)
	if err != nil {
		return 1
	}
	return int32(replicas)
}

// MinReplicas is the fewest replicas that an autoscaler allows. It is zero if it does not say.
func MinReplicas(scaler manifest.Object) int32 {
	const ofKEDA = "minReplicaCount"
	fewest, _ := strconv.ParseInt(cmp.Or(scaler.Text("spec", "minReplicas"), scaler.Text("spec", ofKEDA)), 10, 32)
	return int32(fewest)
}

// IsSuspended reports whether the chart suspends a Job or a CronJob, or pauses a Deployment.
func IsSuspended(o manifest.Object) bool {
	field := map[string]string{"Job": "suspend", "CronJob": "suspend", "Deployment": "paused"}[o.Ref.Kind()]
	return o.Text("spec", field) == "true"
}

// rollingUpdateOf gives how many pods a Deployment of so many replicas may add, and how many it may lack, while it rolls.
// The API server refuses a value that cannot be scaled.
func rollingUpdateOf(o manifest.Object, replicas int32) (surge, unavailable int, rolls bool) {
	deployment, ok := manifest.As[struct {
		Spec struct {
			Strategy appsv1.DeploymentStrategy `json:"strategy"`
		} `json:"spec"`
	}](o, "Deployment")
	strategy := deployment.Spec.Strategy
	if !ok || strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return 0, 0, false
	}
	rolling, byDefault := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDeployment{}), new(intstr.FromString("25%"))
	surge, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxSurge, byDefault), int(replicas), true)
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxUnavailable, byDefault), int(replicas), false)
	return surge, unavailable, true
}

// MayAllBeUnavailable reports whether the object is a Deployment whose maxUnavailable covers all its replicas.
func MayAllBeUnavailable(o manifest.Object) bool {
	replicas := ReplicasOf(o)
	_, unavailable, rolls := rollingUpdateOf(o, replicas)
	return rolls && replicas > 0 && unavailable >= int(replicas)
}

// MustSurge reports whether the object is a Deployment that, with so many replicas, stops no old pod until a new one is ready.
func MustSurge(o manifest.Object, replicas int32) bool {
	surge, unavailable, _ := rollingUpdateOf(o, replicas)
	return unavailable == 0 && surge > 0 // if both are zero, Kubernetes lets one pod be unavailable
}

// RequiredAntiAffinity lists the terms that forbid the object's pods to run beside others.
func RequiredAntiAffinity(o manifest.Object) []corev1.PodAffinityTerm {
	pod := o.PodSpec()
	if pod == nil || pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// SeparatorOf is what keeps a workload's new pods off the nodes of its old ones. It is empty if nothing does.
func SeparatorOf(old, updated manifest.Object) Separator {
	for _, term := range RequiredAntiAffinity(updated) {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		// matchLabelKeys usually holds pod-template-hash, which tells the new pods from the old.
		if err == nil && len(term.MatchLabelKeys) == 0 && selector.Matches(old.PodLabels()) {
			return ByAntiAffinity
		}
	}
	if len(lists.Common(NodePortsOf(old), NodePortsOf(updated))) > 0 {
		return ByHostPort
	}
	return ""
}

// Scalers maps the short references of workloads to their HorizontalPodAutoscalers,
// and to custom resources of the same shape, such as KEDA's.
func Scalers(objects manifest.Manifest) map[timeline.Ref]manifest.Object {
	scalers := map[timeline.Ref]manifest.Object{}
	for _, o := range slices.Backward(objects) {
		if name := o.Text("spec", "scaleTargetRef", "name"); name != "" {
			scalers[timeline.NewRef(cmp.Or(o.Text("spec", "scaleTargetRef", "kind"), "Deployment"), name)] = o
		}
	}
	return scalers
}
