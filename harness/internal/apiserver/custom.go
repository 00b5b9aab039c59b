package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// customResource serves a kind by its CRD.
func customResource(_ manifest.Object, kind schema.GroupVersionKind) (*resource, []Refusal) {
	return schemalessResource(kind), nil
}
