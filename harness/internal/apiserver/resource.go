package apiserver

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// resource is what the server has for one kind in one version. It is shared, so its functions must be safe for concurrent use.
type resource struct {
	kind     schema.GroupVersionKind
	strategy strategy
	// decode gives the object that the strategy takes, with its defaults, and the paths of the unknown fields. It leaves the body as it is.
	decode func(body *unstructured.Unstructured) (object runtime.Object, dropped []string, err error)
	// encode gives such an object as a client reads it.
	encode func(runtime.Object) (*unstructured.Unstructured, error)
	// empty is the object from which a create starts.
	empty func() runtime.Object
	// merging is built when it is first needed, since that is costly.
	merging func() (merging, error)

	// read, if set, brings a stored object up to date with the kind's version and schema. It gives nil if only a webhook could.
	read func(stored *unstructured.Unstructured) (*unstructured.Unstructured, error)
	// begin, if set, is what the kind's storage does before the strategy. Old is nil for a create.
	begin func(ctx context.Context, object, old runtime.Object) error
	// warning is given for every write, as for a deprecated version.
	warning    string
	schemaless bool
}

// strategy prepares and validates the objects of a kind.
type strategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
}

// merging is the kind's part of server-side apply.
type merging struct {
	types  managedfields.TypeConverter
	fields *managedfields.FieldManager
}

// resetFields are those that a write to the object itself cannot set, such as its status.
func resetFields(s strategy) map[fieldpath.APIVersion]fieldpath.Filter {
	if resetting, resets := s.(rest.ResetFieldsStrategy); resets {
		return fieldpath.NewExcludeFilterSetMap(resetting.GetResetFields())
	}
	return nil
}
