package apiserver

import (
	"maps"

	apiextensionshelpers "k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	openapibuilder "k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/seatrial/seatrial/harness/internal/memo"
)

func (c custom) merging(s strategy) (merging, error) {
	types := &customTypes{crd: c.crd}
	fields, err := managedfields.NewDefaultCRDFieldManager(types, versionRenamer{crd: c.crd}, c,
		unstructuredscheme.NewUnstructuredCreator(), c.kind, c.kind.GroupVersion(), "", resetFields(s))
	return merging{types, fields}, err
}

// customTypes knows each version of a CRD, since a field's owner may have written any. It builds one only when it meets it.
type customTypes struct {
	crd       *apiextensionsv1.CustomResourceDefinition
	byVersion memo.Map[string, managedfields.TypeConverter]
}

func (t *customTypes) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	version := object.GetObjectKind().GroupVersionKind().Version
	types, err := t.byVersion.Get(version, func() (managedfields.TypeConverter, error) {
		document, err := openapibuilder.BuildOpenAPIV3(t.crd, version, openapibuilder.Options{})
		if err != nil {
			return nil, err
		}
		return managedfields.NewTypeConverter(document.Components.Schemas, false)
	})
	if err != nil {
		return nil, err
	}
	return types.ObjectToTyped(object, options...)
}

func (*customTypes) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	return managedfields.NewDeducedTypeConverter().TypedToObject(value) // this way needs no schema
}

// versionRenamer converts as a CRD with no webhook does. The field manager calls none of the other methods.
type versionRenamer struct {
	runtime.ObjectConvertor
	crd *apiextensionsv1.CustomResourceDefinition
}

func (r versionRenamer) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	object := in.(*unstructured.Unstructured)
	kind, _ := target.KindForGroupVersionKinds([]schema.GroupVersionKind{object.GroupVersionKind()})
	if _, err := apiextensionshelpers.GetSchemaForVersion(r.crd, kind.Version); err != nil {
		// This error has the field manager forget the owners that wrote a version which is gone.
		return nil, runtime.NewNotRegisteredErrForKind(r.crd.Name, kind)
	}
	return inVersion(object, kind.GroupVersion()), nil
}

// inVersion shares all but the apiVersion with the object.
func inVersion(object *unstructured.Unstructured, version schema.GroupVersion) *unstructured.Unstructured {
	renamed := &unstructured.Unstructured{Object: maps.Clone(object.Object)}
	renamed.SetAPIVersion(version.String())
	return renamed
}
