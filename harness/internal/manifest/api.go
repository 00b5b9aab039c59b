package manifest

import (
	"slices"
	"strings"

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
	for kind := range m.Definitions() {
		versions = append(versions, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	slices.Sort(versions)
	return versions
}

// Definitions maps each kind and version that the manifest's CRDs define to its CRD.
func (m Manifest) Definitions() map[schema.GroupVersionKind]Object {
	defined := map[schema.GroupVersionKind]Object{}
	for _, crd := range m {
		if crd.Ref.Kind() != "CustomResourceDefinition" {
			continue
		}
		kind := schema.GroupKind{Group: crd.Text("spec", "group"), Kind: crd.Text("spec", "names", "kind")}
		versions, _ := crd.Mapping("spec")["versions"].([]any)
		for _, item := range versions {
			version, _ := item.(map[string]any)
			name, _ := version["name"].(string)
			defined[kind.WithVersion(name)] = crd
		}
	}
	return defined
}
