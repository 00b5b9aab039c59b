package kubetest

import (
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// groups prefers the first version of each.
func (c *Cluster) groups() (list metav1.APIGroupList) {
	for _, k := range c.kinds() {
		version := metav1.GroupVersionForDiscovery{GroupVersion: k.GroupVersion().String(), Version: k.Version}
		switch at := slices.IndexFunc(list.Groups, func(g metav1.APIGroup) bool { return g.Name == k.Group }); {
		case k.Group == "":
		case at < 0:
			list.Groups = append(list.Groups, metav1.APIGroup{Name: k.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
		case !slices.Contains(list.Groups[at].Versions, version):
			list.Groups[at].Versions = append(list.Groups[at].Versions, version)
		}
	}
	return list
}

func (c *Cluster) group(name string) (metav1.APIGroup, error) {
	for _, served := range c.groups().Groups {
		if served.Name == name {
			served.APIVersion, served.Kind = "v1", "APIGroup"
			return served, nil
		}
	}
	return metav1.APIGroup{}, apierrors.NewNotFound(schema.GroupResource{Group: name}, "")
}

func (c *Cluster) resources(version schema.GroupVersion) (metav1.APIResourceList, error) {
	list := metav1.APIResourceList{GroupVersion: version.String()}
	for _, k := range c.kinds() {
		if k.GroupVersion() == version {
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: k.resource, SingularName: strings.ToLower(k.Kind), Kind: k.Kind, Namespaced: k.namespaced,
				Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
			})
		}
	}
	if len(list.APIResources) == 0 {
		return list, apierrors.NewNotFound(schema.GroupResource{Group: version.Group}, version.Version)
	}
	return list, nil
}
