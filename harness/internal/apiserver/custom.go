package apiserver

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"
)

// custom handles the objects of one version of a CRD.
type custom struct {
	crd        *apiextensionsv1.CustomResourceDefinition
	kind       schema.GroupVersionKind
	structural *structuralschema.Structural
}

// customResource serves one version of a valid CRD.
func customResource(crd *apiextensionsv1.CustomResourceDefinition, served apiextensionsv1.CustomResourceDefinitionVersion) (*resource, error) {
	var own apiextensions.CustomResourceDefinitionVersion
	if err := extensionScheme.Convert(&served, &own, nil); err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(own.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	if err := defaulting.PruneDefaults(structural); err != nil {
		return nil, err
	}
	validator, err := schemaValidator(own.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	c := custom{crd, schema.GroupVersionKind{Group: crd.Spec.Group, Version: served.Name, Kind: crd.Spec.Names.Kind}, structural}
	subresources := ptr.Deref(own.Subresources, apiextensions.CustomResourceSubresources{})
	// No engine writes to the status, so that needs no validator of its own.
	s := customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		c.kind, validator, nil, structural, subresources.Status, subresources.Scale, served.SelectableFields)
	return &resource{
		kind: c.kind, strategy: s, decode: c.decode, encode: c.encode, empty: c.empty, read: c.read,
		merging: sync.OnceValues(func() (merging, error) { return c.merging(s) }),
		warning: c.deprecation(served),
	}, nil
}

// checksRangesSince is the version from which a number must fit its format, such as int32. No feature gate holds that back.
const checksRangesSince = 36

// schemaValidator is that of the emulated version, which the caller must hold.
func schemaValidator(props *apiextensions.JSONSchemaProps) (schemavalidation.SchemaValidator, error) {
	stripFormat := schemavalidation.StripUnsupportedFormatsPostProcessorForVersion(environment.DefaultCompatibilityVersion())
	root := &spec.Schema{}
	err := schemavalidation.ConvertJSONSchemaPropsWithPostProcess(props, root, func(s *spec.Schema) error {
		if emulated.minor < checksRangesSince && (s.Type.Contains("integer") || s.Type.Contains("number")) {
			s.Format = ""
		}
		return stripFormat(s)
	})
	return schemavalidation.NewSchemaValidatorFromOpenAPI(root), err
}

func (c custom) empty() runtime.Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(c.kind)
	return object
}

// decode takes out what the schema does not have, and adds its defaults.
func (c custom) decode(body *unstructured.Unstructured) (runtime.Object, []string, error) {
	object := body.DeepCopy()
	// With the root as an embedded resource, one pass reads its metadata and that of any resource inside it.
	malformed, dropped := objectmeta.CoerceWithOptions(nil, object.Object, c.structural, true,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if malformed != nil {
		return nil, nil, fmt.Errorf("%s: %s", malformed.Field, malformed.Detail) // its own text quotes all the metadata
	}
	unknown := pruning.PruneWithOptions(object.Object, c.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, c.structural)
	c.Default(object)
	return object, append(dropped, unknown...), nil
}

// Default adds the schema's defaults.
func (c custom) Default(object runtime.Object) {
	defaulting.Default(object.(*unstructured.Unstructured).Object, c.structural)
}

// encode decodes once more, as the server does with its storage. What server-side apply has merged is pruned only here.
func (c custom) encode(object runtime.Object) (*unstructured.Unstructured, error) {
	stored, _, err := c.decode(object.(*unstructured.Unstructured))
	if err != nil {
		return nil, err
	}
	return stored.(*unstructured.Unstructured), nil
}

// read gives an object that another version or an earlier schema has stored, as a client of this version gets it.
func (c custom) read(stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	conversion := c.crd.Spec.Conversion
	if stored.GroupVersionKind() != c.kind && conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter {
		return nil, nil
	}
	return c.encode(inVersion(stored, c.kind.GroupVersion()))
}

// deprecation is the warning for a deprecated version. It names the latest of those that can take its place.
func (c custom) deprecation(served apiextensionsv1.CustomResourceDefinitionVersion) string {
	if !served.Deprecated {
		return ""
	}
	if served.DeprecationWarning != nil {
		return *served.DeprecationWarning
	}
	current := []string{served.Name}
	for _, other := range c.crd.Spec.Versions {
		if !other.Deprecated && other.Served {
			current = append(current, other.Name)
		}
	}
	warning := fmt.Sprintf("%s %s is deprecated", c.kind.GroupVersion(), c.kind.Kind)
	if latest := slices.MaxFunc(current, version.CompareKubeAwareVersionStrings); latest != served.Name {
		warning += fmt.Sprintf("; use %s/%s %s", c.kind.Group, latest, c.kind.Kind)
	}
	return warning
}
