package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// builtInClusterScoped lists the kinds of Kubernetes that have no namespace. Only a cluster's discovery states them.
var builtInClusterScoped = strings.Fields(`
	APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle CSIDriver CSINode
	CustomResourceDefinition DeviceClass FlowSchema IngressClass IPAddress MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
	MutatingWebhookConfiguration Namespace Node PersistentVolume PodSecurityPolicy PriorityClass PriorityLevelConfiguration
	ResourceSlice RuntimeClass ServiceCIDR StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
	ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

// Kinds holds the custom kinds that are known to have no namespace.
type Kinds map[schema.GroupKind]bool

// Learn notes those that the CRDs among the objects define.
func (k Kinds) Learn(objects manifest.Manifest) {
	for kind, crd := range objects.Definitions() {
		k[kind.GroupKind()] = crd.Text("spec", "scope") == "Cluster"
	}
}

// IsClusterScoped knows the built-in kinds too.
func (k Kinds) IsClusterScoped(kind schema.GroupKind) bool {
	return k[kind] || slices.Contains(builtInClusterScoped, kind.Kind) && !manifest.IsCustomGroup(kind.Group)
}

// Identity is that of an object once it has been applied in a namespace.
func (k Kinds) Identity(o manifest.Object, namespace string) manifest.Identity {
	id := manifest.IdentityOf(o.Body)
	id.Namespace = cmp.Or(id.Namespace, namespace)
	if k.IsClusterScoped(id.GroupKind) {
		id.Namespace = ""
	}
	return id
}

// Unserved lists the custom resources whose kind is not among the served APIs.
func Unserved(objects manifest.Manifest, served []string) (missing []state.Unserved) {
	for _, object := range objects {
		kind := object.Body.GroupVersionKind()
		apiVersion := kind.GroupVersion().String()
		if manifest.IsCustomGroup(kind.Group) && !slices.Contains(served, apiVersion+"/"+kind.Kind) {
			missing = append(missing, state.Unserved{Object: object.Ref, APIVersion: apiVersion})
		}
	}
	return missing
}
