package facts

import (
	"slices"
	"strings"
)

// IsBuiltInFinalizer reports whether every cluster has a controller that removes the finalizer.
// The domain does not tell: add-ons, such as the snapshot controller, use kubernetes.io too.
func IsBuiltInFinalizer(name string) bool {
	return slices.Contains([]string{
		"kubernetes", "orphan", "foregroundDeletion",
		"kubernetes.io/pvc-protection", "kubernetes.io/pv-protection", "kubernetes.io/vac-protection",
		"batch.kubernetes.io/job-tracking", "customresourcecleanup.apiextensions.k8s.io",
		"networking.k8s.io/service-cidr-finalizer", "resource.kubernetes.io/delete-protection",
	}, name)
}

// AwaitedFinalizers leaves out those that Kubernetes, its cloud provider or the engine removes.
func AwaitedFinalizers(finalizers []string) []string {
	return slices.DeleteFunc(slices.Clone(finalizers), func(name string) bool {
		return IsBuiltInFinalizer(name) || name == "argocd.argoproj.io/hook-finalizer" || strings.HasPrefix(name, "service.kubernetes.io/")
	})
}
