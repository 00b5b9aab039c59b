package apiserver

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
)

// schemalessResource serves a kind of which only the metadata is known.
func schemalessResource(kind schema.GroupVersionKind) *resource {
	return &resource{
		kind: kind, schemaless: true,
		strategy: anyContent{crdserverscheme.NewUnstructuredObjectTyper(), names.SimpleNameGenerator},
		decode: func(body *unstructured.Unstructured) (runtime.Object, []string, error) {
			object := body.DeepCopy()
			metadata, _, dropped, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
			if err == nil && metadata != nil {
				err = objectmeta.SetObjectMeta(object.Object, metadata)
			}
			return object, dropped, err
		},
		encode: func(object runtime.Object) (*unstructured.Unstructured, error) {
			return object.(*unstructured.Unstructured), nil
		},
		empty: func() runtime.Object {
			empty := &unstructured.Unstructured{}
			empty.SetGroupVersionKind(kind)
			return empty
		},
		merging: sync.OnceValues(func() (merging, error) {
			types := managedfields.NewDeducedTypeConverter()
			fields, err := managedfields.NewDefaultCRDFieldManager(types, sameVersion{}, unstructuredscheme.NewUnstructuredDefaulter(),
				unstructuredscheme.NewUnstructuredCreator(), kind, kind.GroupVersion(), "", nil)
			return merging{types, fields}, err
		}),
	}
}

// sameVersion converts nothing.
type sameVersion struct{ runtime.ObjectConvertor }

func (sameVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

// anyContent leaves an object to the checks of metadata that the server makes for every kind.
type anyContent struct {
	runtime.ObjectTyper
	names.NameGenerator
}

var _ rest.RESTUpdateStrategy = anyContent{}

func (anyContent) NamespaceScoped() bool                                                 { return true }
func (anyContent) AllowCreateOnUpdate(context.Context) bool                              { return false }
func (anyContent) AllowUnconditionalUpdate(context.Context) bool                         { return false }
func (anyContent) Canonicalize(runtime.Object)                                           {}
func (anyContent) PrepareForCreate(context.Context, runtime.Object)                      {}
func (anyContent) PrepareForUpdate(_ context.Context, _, _ runtime.Object)               {}
func (anyContent) Validate(context.Context, runtime.Object) field.ErrorList              { return nil }
func (anyContent) WarningsOnCreate(context.Context, runtime.Object) []string             { return nil }
func (anyContent) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string      { return nil }
func (anyContent) ValidateUpdate(_ context.Context, _, _ runtime.Object) field.ErrorList { return nil }
