package apiserver

import (
	"context"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

var schemalessResources memo.Map[schema.GroupVersionKind, *resource]

// schemalessResource serves a kind of which only the metadata is known, as a CRD that takes any content would.
func schemalessResource(kind schema.GroupVersionKind) *resource {
	r, err := schemalessResources.Get(kind, func() (*resource, error) {
		anything := &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		version := apiextensionsv1.CustomResourceDefinitionVersion{
			Name: kind.Version, Served: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything},
		}
		r, err := customResource(&apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: kind.Group, Scope: apiextensionsv1.NamespaceScoped, Versions: []apiextensionsv1.CustomResourceDefinitionVersion{version},
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, ListKind: kind.Kind + "List", Plural: "objects"},
		}}, version)
		if err != nil {
			return nil, err
		}
		// OpenShift serves kinds with no CRD, such as Group and ImageStreamTag, whose names need not be DNS names.
		if r.schemaless = true; !manifest.IsCustomGroup(kind.Group) || strings.HasSuffix(kind.Group, ".openshift.io") {
			r.strategy = anyName{r.strategy}
		}
		return r, nil
	})
	utilruntime.Must(err) // only the schema could cause one
	return r
}

// anyName is for a kind that has no CRD. Its name need only fit in a path, and its group may be empty.
type anyName struct{ strategy }

func (a anyName) Validate(ctx context.Context, object runtime.Object) field.ErrorList {
	return slices.DeleteFunc(a.strategy.Validate(ctx, object), func(err *field.Error) bool {
		return err.Type == field.ErrorTypeInvalid && slices.Contains([]string{"metadata.name", "metadata.generateName", "apiVersion"}, err.Field)
	})
}
