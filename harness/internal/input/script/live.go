package script

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Live is a release as Helm has stored it, and the objects that its cluster has now.
type Live struct {
	// Version is its chart's, and Revision the latest.
	Version  string
	Revision int
	Manifest manifest.Manifest
	// IsServerSide marks one that Helm 4 has applied on the server.
	IsServerSide bool
	Objects      []*unstructured.Unstructured
	// APIVersions are those that the cluster serves, as in .Capabilities.
	APIVersions []string
}
