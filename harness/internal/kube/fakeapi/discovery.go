package fakeapi

import (
	"net/http"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// served lists a few built-in kinds, and then those of the stored CRDs.
func (s *Server) served() []metav1.APIResource {
	var all []metav1.APIResource
	add := func(kind schema.GroupVersionKind, namespaced bool) {
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		all = append(all, metav1.APIResource{
			Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Name: plural.Resource, SingularName: strings.ToLower(kind.Kind),
			Namespaced: namespaced, Verbs: []string{"get", "list", "watch", "create", "update", "patch", "delete"},
		})
	}
	for _, kind := range []string{"ConfigMap", "Secret", "Service", "Pod"} {
		add(schema.GroupVersionKind{Version: "v1", Kind: kind}, true)
	}
	add(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}, false)
	add(schema.GroupVersionKind{Version: "v1", Kind: "Node"}, false)
	add(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}, true)
	add(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "ReplicaSet"}, true)
	add(schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}, true)
	add(schema.GroupVersionKind{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "MutatingWebhookConfiguration"}, false)
	add(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), false)

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range s.objects {
		var crd apiextensionsv1.CustomResourceDefinition
		if object.GetKind() != "CustomResourceDefinition" || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd) != nil {
			continue
		}
		for _, version := range crd.Spec.Versions {
			add(schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}, crd.Spec.Scope == apiextensionsv1.NamespaceScoped)
		}
	}
	return all
}

// groups prefers the first version of each.
func (s *Server) groups() []metav1.APIGroup {
	var groups []metav1.APIGroup
	for _, resource := range s.served() {
		if resource.Group == "" {
			continue
		}
		version := metav1.GroupVersionForDiscovery{GroupVersion: resource.Group + "/" + resource.Version, Version: resource.Version}
		switch at := slices.IndexFunc(groups, func(g metav1.APIGroup) bool { return g.Name == resource.Group }); {
		case at < 0:
			groups = append(groups, metav1.APIGroup{Name: resource.Group, PreferredVersion: version, Versions: []metav1.GroupVersionForDiscovery{version}})
		case !slices.Contains(groups[at].Versions, version):
			groups[at].Versions = append(groups[at].Versions, version)
		}
	}
	return groups
}

func (s *Server) servedAt(version schema.GroupVersion) []metav1.APIResource {
	return slices.DeleteFunc(s.served(), func(r metav1.APIResource) bool { return r.Group != version.Group || r.Version != version.Version })
}

func groupVersion(r *http.Request) schema.GroupVersion {
	return schema.GroupVersion{Group: r.PathValue("group"), Version: r.PathValue("version")}
}

func (s *Server) routeDiscovery(routes *http.ServeMux) {
	routes.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, metav1.APIVersions{Versions: []string{"v1"}})
	})
	routes.HandleFunc("/apis", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, metav1.APIGroupList{Groups: s.groups()})
	})
	routes.HandleFunc("/apis/{group}", func(w http.ResponseWriter, r *http.Request) {
		for _, group := range s.groups() {
			if group.Name == r.PathValue("group") {
				reply(w, http.StatusOK, group)
				return
			}
		}
		http.NotFound(w, r)
	})
	resources := func(w http.ResponseWriter, r *http.Request) {
		if served := s.servedAt(groupVersion(r)); len(served) > 0 {
			reply(w, http.StatusOK, metav1.APIResourceList{GroupVersion: groupVersion(r).String(), APIResources: served})
		} else {
			http.NotFound(w, r)
		}
	}
	routes.HandleFunc("/api/{version}", resources)
	routes.HandleFunc("/apis/{group}/{version}", resources)
}
