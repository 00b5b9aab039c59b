package apiserver

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	upstream "k8s.io/apiserver/pkg/endpoints/deprecation"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Upstream's types tell the minor versions of their lives through these.
type (
	introduced interface{ APILifecycleIntroduced() (major, minor int) }
	removed    interface{ APILifecycleRemoved() (major, minor int) }
)

// forgotten gives the removal of the kinds whose types upstream no longer has.
var forgotten = map[schema.GroupVersionKind]int{
	{Group: "extensions", Version: "v1beta1", Kind: "PodSecurityPolicy"}:        16,
	{Group: "policy", Version: "v1beta1", Kind: "PodSecurityPolicy"}:            25,
	{Group: "autoscaling", Version: "v2beta1", Kind: "HorizontalPodAutoscaler"}: 25,
	{Group: "autoscaling", Version: "v2beta2", Kind: "HorizontalPodAutoscaler"}: 26,
}

// betaOffSince is the version from which a new beta API is off by default. Only flow control, which was beta before, had one more.
const betaOffSince = 24

const unknownKind = "does not have"

// unserved refuses a kind that the version lacks, where no CRD could add it. Detail ends the sentence "Kubernetes ...".
func (s Server) unserved(kind schema.GroupVersionKind) []Refusal {
	if s.minor == 0 || kind.Kind == "" || kind.Version == "" || manifest.IsCustomGroup(kind.Group) {
		return nil
	}
	object := emptyOf(kind)
	since, until := 0, forgotten[kind]
	if life, has := object.(introduced); has {
		_, since = life.APILifecycleIntroduced()
	}
	if life, has := object.(removed); has {
		_, until = life.APILifecycleRemoved()
	}
	isAlpha, isBeta := strings.Contains(kind.Version, "alpha"), strings.Contains(kind.Version, "beta")
	refusal := Refusal{Reason: Unserved, Field: "apiVersion"}
	switch {
	case object == nil && until == 0 && s.minor > newest:
		return nil // it may be newer than this code
	case object == nil && until == 0:
		refusal.Detail = unknownKind
	case since > s.minor:
		refusal.Detail = fmt.Sprintf("has only from 1.%d", since)
	case until != 0 && until <= s.minor && !isAlpha:
		refusal.Detail = fmt.Sprintf("removed in 1.%d", until)
	case isAlpha, isBeta && since >= betaOffSince && kind.Group != "flowcontrol.apiserver.k8s.io":
		refusal.Detail = "does not serve by default"
	default:
		return nil
	}
	return []Refusal{refusal}
}

// emptyOf is an object of a built-in kind, or nil if no Go type is known for it.
func emptyOf(kind schema.GroupVersionKind) runtime.Object {
	scheme := clientscheme.Scheme
	if schemeOf(kind.Group) == extensionScheme {
		scheme = extensionScheme
	}
	object, _ := scheme.New(kind)
	return object
}

// deprecation is the server's warning for a deprecated kind.
func (s Server) deprecation(kind schema.GroupVersionKind) string {
	object := emptyOf(kind)
	if object == nil || !upstream.IsDeprecated(object, 1, s.minor) {
		return ""
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	return upstream.WarningMessage(object)
}
