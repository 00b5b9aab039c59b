package apiserver

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	apiextensionsinstall "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	aggregatorinstall "k8s.io/kube-aggregator/pkg/apis/apiregistration/install"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	kjson "sigs.k8s.io/json"

	"github.com/seatrial/seatrial/harness/internal/memo"
)

var crdKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// extensionScheme has the two groups that the server's extensions serve.
var extensionScheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	apiextensionsinstall.Install(scheme)
	aggregatorinstall.Install(scheme)
	return scheme
}()

// schemeOf is the one that has a built-in group.
func schemeOf(group string) *runtime.Scheme {
	if group != "" && extensionScheme.IsGroupRegistered(group) { // every scheme has some types of the core group
		return extensionScheme
	}
	return legacyscheme.Scheme
}

var builtInResources memo.Map[schema.GroupVersionKind, *resource]

// builtInResource serves a kind for which upstream still has the code.
func builtInResource(kind schema.GroupVersionKind) (r *resource, known bool) {
	s, scheme := strategies[kind.GroupKind().String()], schemeOf(kind.Group)
	if s == nil || !scheme.Recognizes(kind) || kind.Version == runtime.APIVersionInternal {
		return nil, false
	}
	r, _ = builtInResources.Get(kind, func() (*resource, error) {
		b := builtIn{kind, scheme, schema.GroupVersion{Group: kind.Group, Version: runtime.APIVersionInternal}}
		r := &resource{kind: kind, strategy: s, decode: b.decode, encode: b.encode, empty: b.empty}
		r.merging = sync.OnceValues(func() (merging, error) { return b.merging(s) })
		switch kind.GroupKind() {
		case schema.GroupKind{Kind: "Service"}:
			r.begin = beginService
		case schema.GroupKind{Kind: "Namespace"}:
			r.begin = beginNamespace
		case schema.GroupKind{Kind: "Pod"}:
			r.begin = beginPod
		case crdKind:
			r.begin = beginCRD
		}
		return r, nil
	})
	return r, true
}

// beginPod names the default account, as admission does in every cluster. A replacement that leaves it out is then a change.
func beginPod(_ context.Context, object, old runtime.Object) error {
	if spec := &object.(*core.Pod).Spec; old == nil && spec.ServiceAccountName == "" {
		spec.ServiceAccountName, spec.DeprecatedServiceAccount = "default", "default" //nolint:staticcheck // the two must agree
	}
	return nil
}

// builtIn converts the objects of a kind that has Go types.
type builtIn struct {
	kind   schema.GroupVersionKind
	scheme *runtime.Scheme
	hub    schema.GroupVersion
}

func (b builtIn) empty() runtime.Object {
	object, _ := b.scheme.New(b.kind) // the scheme recognizes it
	return object
}

// decode goes through JSON, as the server does. The converter of unstructured objects would take a number that overflows its field.
func (b builtIn) decode(body *unstructured.Unstructured) (object runtime.Object, dropped []string, err error) {
	data, err := json.Marshal(body.Object)
	if err != nil {
		return nil, nil, err
	}
	object = b.empty()
	unknown, err := kjson.UnmarshalStrict(data, object, kjson.DisallowUnknownFields)
	if err != nil {
		return nil, nil, err
	}
	for _, err := range unknown {
		if field, named := errors.AsType[kjson.FieldError](err); named {
			dropped = append(dropped, field.FieldPath())
		}
	}
	b.scheme.Default(object)
	object, err = b.scheme.UnsafeConvertToVersion(object, b.hub)
	return object, dropped, err
}

// encode applies the defaults once more, as the server does when it reads its storage.
func (b builtIn) encode(object runtime.Object) (*unstructured.Unstructured, error) {
	versioned, err := b.scheme.UnsafeConvertToVersion(object, b.kind.GroupVersion())
	if err != nil {
		return nil, err
	}
	b.scheme.Default(versioned)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
	return &unstructured.Unstructured{Object: content}, err
}

func (b builtIn) merging(s strategy) (merging, error) {
	types, err := typeConverter(b.scheme, b.kind)
	if err != nil {
		return merging{}, err
	}
	fields, err := managedfields.NewDefaultFieldManager(types, b.scheme, b.scheme, b.scheme, b.kind, b.hub, "", resetFields(s))
	return merging{types, fields}, err
}
