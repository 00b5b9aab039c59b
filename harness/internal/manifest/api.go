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

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o Object) IsCRD() bool { return o.Ref.Kind() == "CustomResourceDefinition" }

// Defines is the kind of a CRD's resources.
func (o Object) Defines() schema.GroupKind {
	return schema.GroupKind{Group: o.Text("spec", "group"), Kind: o.Text("spec", "names", "kind")}
}

// CRDs lists the first CRD of each name.
func (m Manifest) CRDs() (crds Manifest) {
	seen := map[string]bool{}
	for _, o := range m {
		if o.IsCRD() && !seen[o.Ref.Name()] {
			crds, seen[o.Ref.Name()] = append(crds, o), true
		}
	}
	return crds
}

// ParentsFirst lists a chart's CRDs as Helm 3 installs them: its own before a subchart's copy, which may be older.
func (m Manifest) ParentsFirst() Manifest {
	var crds Manifest
	for i := range m {
		if m[i].IsCRD() {
			crds = append(crds, m[i])
		}
	}
	depth := func(o Object) int { return strings.Count("/"+o.Template, "/charts/") }
	slices.SortStableFunc(crds, func(a, b Object) int { return depth(a) - depth(b) })
	return crds
}

// Definitions maps each kind and version that the manifest's CRDs serve to its CRD.
func (m Manifest) Definitions() map[schema.GroupVersionKind]Object {
	defined := map[schema.GroupVersionKind]Object{}
	for _, crd := range m {
		if !crd.IsCRD() {
			continue
		}
		kind := crd.Defines()
		versions, _ := crd.Mapping("spec")["versions"].([]any)
		for _, item := range versions {
			version, _ := item.(map[string]any)
			if name, _ := version["name"].(string); version["served"] != false {
				defined[kind.WithVersion(name)] = crd
			}
		}
	}
	return defined
}
