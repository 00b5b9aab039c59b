package apiserver

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	endpointsopenapi "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/generated/openapi"
)

// openAPI holds the schemas of all built-in types, which say how server-side apply merges each list.
var openAPI = sync.OnceValue(func() *common.OpenAPIV3Config {
	return &common.OpenAPIV3Config{
		GetDefinitionName: endpointsopenapi.NewDefinitionNamer(legacyscheme.Scheme, extensionScheme).GetDefinitionName,
		Definitions:       openapi.GetOpenAPIDefinitions(func(name string) spec.Ref { return spec.MustCreateRef("#/components/schemas/" + name) }),
	}
})

// building guards the definitions, which upstream's builder writes to.
var building sync.Mutex

// typeConverter knows one kind in all its versions, since a field's owner may have written any of them.
func typeConverter(scheme *runtime.Scheme, kind schema.GroupVersionKind) (managedfields.TypeConverter, error) {
	building.Lock()
	defer building.Unlock()
	var names []string
	for _, version := range scheme.VersionsForGroupKind(kind.GroupKind()) {
		object, err := scheme.New(version.WithKind(kind.Kind))
		if err != nil {
			return nil, err
		}
		if name := util.GetCanonicalTypeName(object); openAPI().Definitions[name].Schema.Type != nil {
			names = append(names, name)
		}
	}
	schemas, err := builder3.BuildOpenAPIDefinitionsForResources(openAPI(), names...)
	if err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(schemas, false)
}
