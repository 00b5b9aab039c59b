package apiserver

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
)

// typeField is a field in JSON, and the name of the Go type that has it.
type typeField struct{ typeName, name string }

// fieldsSince gives the minor version that added each field since 1.31. Upstream's code does not know.
// It is the difference between the releases' api/openapi-spec/swagger.json, for the kinds that have a strategy here.
var fieldsSince = map[typeField]int{
	{"PodSecurityContext", "seLinuxChangePolicy"}: 32,
	{"PodSpec", "resources"}:                      32,

	{"CSIDriverSpec", "nodeAllocatableUpdatePeriodSeconds"}: 33,
	{"ContainerStatus", "stopSignal"}:                       33,
	{"DeploymentStatus", "terminatingReplicas"}:             33,
	{"EndpointHints", "forNodes"}:                           33,
	{"HPAScalingRules", "tolerance"}:                        33,
	{"Lifecycle", "stopSignal"}:                             33,
	{"PodCondition", "observedGeneration"}:                  33,
	{"PodStatus", "observedGeneration"}:                     33,
	{"ReplicaSetStatus", "terminatingReplicas"}:             33,

	{"Container", "restartPolicyRules"}:          34,
	{"EnvVarSource", "fileKeyRef"}:               34,
	{"EphemeralContainer", "restartPolicyRules"}: 34,
	{"PodSpec", "hostnameOverride"}:              34,
	{"PodStatus", "extendedResourceClaimStatus"}: 34,
	{"VolumeProjection", "podCertificate"}:       34,

	{"CSIDriverSpec", "serviceAccountTokenInSecrets"}: 35,
	{"PodCertificateProjection", "userAnnotations"}:   35,
	{"PodStatus", "allocatedResources"}:               35,
	{"PodStatus", "resources"}:                        35,

	{"CSIDriverSpec", "preventPodSchedulingIfMissing"}:    36,
	{"PodSpec", "schedulingGroup"}:                        36,
	{"PodStatus", "nodeAllocatableResourceClaimStatuses"}: 36,
	{"ResourceHealth", "message"}:                         36,
	{"VolumeMountStatus", "volumeStatus"}:                 36,

	{"ClusterTrustBundleProjection", "user"}:                   37,
	{"ConfigMapVolumeSource", "defaultUser"}:                   37,
	{"DeviceSubRequest", "derivedAttributes"}:                  37,
	{"DownwardAPIVolumeFile", "user"}:                          37,
	{"DownwardAPIVolumeSource", "defaultUser"}:                 37,
	{"EmptyDirVolumeSource", "mode"}:                           37,
	{"ExactDeviceRequest", "derivedAttributes"}:                37,
	{"GRPCAction", "mode"}:                                     37,
	{"HTTPGetAction", "protocol"}:                              37,
	{"HorizontalPodAutoscalerCondition", "observedGeneration"}: 37,
	{"JobSpec", "scheduling"}:                                  37,
	{"KeyToPath", "user"}:                                      37,
	{"PersistentVolumeClaimStatus", "healthStatus"}:            37,
	{"PodCertificateProjection", "user"}:                       37,
	{"PodSpec", "evictionResponders"}:                          37,
	{"PodStatus", "volumeHealth"}:                              37,
	{"ProjectedVolumeSource", "defaultUser"}:                   37,
	{"SecretVolumeSource", "defaultUser"}:                      37,
	{"ServiceAccountTokenProjection", "user"}:                  37,
	{"VolumeMount", "bindMountOptions"}:                        37,
}

// laterFields lists the paths in a body of the fields that this version does not have yet.
func (s Server) laterFields(body *unstructured.Unstructured) (paths []string) {
	typed, err := clientscheme.Scheme.New(body.GroupVersionKind())
	if err != nil || s.minor == 0 {
		return nil
	}
	visit(body.Object, reflect.TypeOf(typed), "", func(value any, wanted reflect.Type, path string, _ bool) {
		entries, _ := value.(map[string]any)
		for key := range entries {
			if fieldsSince[typeField{wanted.Name(), key}] > s.minor {
				paths = append(paths, strings.TrimPrefix(path+"."+key, "."))
			}
		}
	})
	slices.Sort(paths)
	return paths
}
