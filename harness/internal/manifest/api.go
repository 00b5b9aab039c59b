package manifest

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// IsCustomGroup reports whether only a CRD could make a cluster serve an API group.
func IsCustomGroup(group string) bool {
	builtIn := []string{"apiextensions.k8s.io", "apiregistration.k8s.io"}
	return strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group) && !slices.Contains(builtIn, group)
}

// APIVersions is what the manifest's CRDs add to .Capabilities.APIVersions.
func (m Manifest) APIVersions() (versions []string) {
	for _, object := range m {
		crd, _ := As[apiextensionsv1.CustomResourceDefinition](object, "CustomResourceDefinition")
		for _, version := range crd.Spec.Versions {
			groupVersion := crd.Spec.Group + "/" + version.Name
			versions = append(versions, groupVersion, groupVersion+"/"+crd.Spec.Names.Kind)
		}
	}
	return versions
}

// Definitions maps each kind and version that the manifest's CRDs define to its CRD.
func (m Manifest) Definitions() map[schema.GroupVersionKind]Object {
	defined := map[schema.GroupVersionKind]Object{}
	for _, crd := range m {
		if crd.Ref.Kind() != "CustomResourceDefinition" || crd.Body == nil {
			continue
		}
		versions, _ := nested(crd.Body.Object, "spec")["versions"].([]any)
		for _, item := range versions {
			version, _ := item.(map[string]any)
			name, _ := version["name"].(string)
			defined[schema.GroupVersionKind{Group: scalar(crd.Body, "spec", "group"), Version: name, Kind: scalar(crd.Body, "spec", "names", "kind")}] = crd
		}
	}
	return defined
}
