package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// builtInClusterScoped lists the kinds of Kubernetes that have no namespace. Only a cluster's discovery states them.
var builtInClusterScoped = strings.Fields(`
	APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle CSIDriver CSINode CustomResourceDefinition
	DeviceClass FlowSchema IngressClass IPAddress MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration
	Namespace Node PersistentVolume PodSecurityPolicy PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass ServiceCIDR
	StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

// kinds holds the custom kinds that are known to have no namespace.
type kinds map[schema.GroupKind]bool

func (k kinds) learn(objects manifest.Manifest) {
	for _, crd := range definitions(objects) {
		k[crd.kind] = crd.clusterScoped
	}
}

func (k kinds) isClusterScoped(kind schema.GroupKind) bool {
	return k[kind] || slices.Contains(builtInClusterScoped, kind.Kind) && !manifest.IsCustomGroup(kind.Group)
}

// definition is a CRD without its schemas, which are costly to convert.
type definition struct {
	kind          schema.GroupKind
	versions      []string
	clusterScoped bool
}

func definitions(objects manifest.Manifest) (all []definition) {
	for _, object := range objects {
		if object.Body.GetKind() != "CustomResourceDefinition" {
			continue
		}
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(object.Body.Object, path...)
			return value
		}
		crd := definition{kind: schema.GroupKind{Group: text("spec", "group"), Kind: text("spec", "names", "kind")}, clusterScoped: text("spec", "scope") == "Cluster"}
		field, _, _ := unstructured.NestedFieldNoCopy(object.Body.Object, "spec", "versions")
		versions, _ := field.([]any)
		for _, version := range versions {
			entry, _ := version.(map[string]any)
			if name, named := entry["name"].(string); named {
				crd.versions = append(crd.versions, name)
			}
		}
		all = append(all, crd)
	}
	return all
}

// apiVersions is what the CRDs among the objects add to .Capabilities.APIVersions.
func apiVersions(manifests ...manifest.Manifest) (served []string) {
	for _, objects := range manifests {
		for _, crd := range definitions(objects) {
			for _, version := range crd.versions {
				served = append(served, crd.kind.Group+"/"+version, crd.kind.Group+"/"+version+"/"+crd.kind.Kind)
			}
		}
	}
	return served
}

// unserved lists the custom resources whose CRD is neither among them nor in the cluster.
func unserved(objects manifest.Manifest, inCluster ...manifest.Manifest) (missing []state.Unserved) {
	served := apiVersions(append(inCluster, objects)...)
	for _, object := range objects {
		kind := object.Body.GroupVersionKind()
		if apiVersion := kind.GroupVersion().String(); manifest.IsCustomGroup(kind.Group) && !slices.Contains(served, apiVersion+"/"+kind.Kind) {
			missing = append(missing, state.Unserved{Object: object.Ref, APIVersion: apiVersion})
		}
	}
	return missing
}
