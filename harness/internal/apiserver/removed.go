package apiserver

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// unservedKind finds a built-in kind that a version of Kubernetes does not have.
func unservedKind(o manifest.Object, cluster *version.Version) []Issue {
	if cluster == nil {
		return nil
	}
	since, lacks := removal(o, int(cluster.Minor()))
	if !lacks {
		return nil
	}
	what := fmt.Sprintf("is a %s of %s, which Kubernetes ", o.Ref.Kind(), o.Body.GetAPIVersion())
	if since == 0 {
		return []Issue{{Problem: what + "does not have", Fix: "check the spelling of its kind and its apiVersion.", Field: "apiVersion"}}
	}
	return []Issue{{
		Problem: what + fmt.Sprintf("removed in 1.%d", since), Field: "apiVersion",
		Fix: "move to the current apiVersion of that kind. If there is none, render the object only where .Capabilities.APIVersions.Has it.",
	}}
}

// removal says whether Kubernetes, in the given minor version of 1, lacks an object's kind though its group is built in.
// Since is the minor version that removed the kind, or 0 if that is not known.
func removal(o manifest.Object, minor int) (since int, lacks bool) {
	kind := o.Body.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" || manifest.IsCustomGroup(kind.Group) {
		return 0, false
	}
	typed, err := scheme.Scheme.New(kind)
	if lifecycle, isPrerelease := typed.(interface{ APILifecycleRemoved() (major, minor int) }); isPrerelease {
		_, since = lifecycle.APILifecycleRemoved()
		return since, since <= minor && strings.Contains(kind.Version, "beta")
	}
	since, wasServed := dropped[kind.GroupVersion().String()]
	if err == nil || kind.Version == "v1" && (kind.Group == "apiextensions.k8s.io" || kind.Group == "apiregistration.k8s.io") {
		return 0, false
	}
	// A later Kubernetes may have added a kind in a prerelease version.
	return since, wasServed && since <= minor || kind.Version == "v1"
}

// dropped gives the removal of the API versions that the libraries no longer hold in full.
var dropped = map[string]int{
	"extensions/v1beta1": 16, "apiextensions.k8s.io/v1beta1": 22, "apiregistration.k8s.io/v1beta1": 22,
	"policy/v1beta1": 25, "autoscaling/v2beta1": 25, "autoscaling/v2beta2": 26,
}
