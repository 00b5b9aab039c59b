package checkout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
)

// Object is a Kubernetes object, and where it came from.
type Object struct {
	unstructured.Unstructured
	// File defines it.
	File string
	// Trail lists the files of the definitions that led to it.
	Trail []string
	// Inputs lists all the files that were read to build it, and the objects beside it.
	Inputs []string
	// Owner is the Kustomization, the Application or the like that applies it. It is nil for one that is applied by hand.
	Owner *Object
	// Entry names the entry point that leads to it, and so its cluster.
	Entry string
}

// Is reports whether the object has that group and kind.
func (o Object) Is(group, kind string) bool {
	return o.GetKind() == kind && o.GroupVersionKind().Group == group
}

// Meant is the kind that seatrial reads it as, even if its apiVersion or its kind is misspelt. It is nil for any other object.
func (o Object) Meant() *schema.Kind { return schema.Identify(o.Object) }

// String is its kind and name.
func (o Object) String() string { return o.GetKind() + "/" + o.GetName() }

// ID is its kind, namespace and name.
func (o Object) ID() string { return o.GetKind() + "/" + o.GetNamespace() + "/" + o.GetName() }

// Text is a field's text, and empty if there is none.
func (o Object) Text(fields ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, fields...)
	return text
}

// Below is the trail of what this object defines.
func (o Object) Below(files ...string) []string {
	return slices.Concat(o.Trail, []string{o.File}, files)
}

// Own marks objects as applied by this one.
func (o Object) Own(objects []Object) {
	for i := range objects {
		objects[i].Owner, objects[i].Entry = &o, o.Entry
	}
}

var fieldStart = regexp.MustCompile(`(^|\.)[A-Z]+`)

// Decode fills a typed value from a tree. Its error names a field of the wrong type, and quotes no text.
func Decode(tree, into any) error {
	data, err := json.Marshal(tree)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if wrong, isType := errors.AsType[*json.UnmarshalTypeError](err); isType {
		kind, _, _ := strings.Cut(wrong.Value, " ")
		// The error has the names of Go's fields.
		field := fieldStart.ReplaceAllStringFunc(wrong.Field, strings.ToLower)
		return fmt.Errorf("%s must not be of type %s", cmp.Or(field, "it"), kind)
	}
	return err
}

// Strings visits each text in a tree, with the nearest key above it.
func Strings(tree any, visit func(key, text string)) { visitStrings("", tree, visit) }

func visitStrings(key string, tree any, visit func(key, text string)) {
	switch tree := tree.(type) {
	case string:
		visit(key, tree)
	case []any:
		for _, item := range tree {
			visitStrings(key, item, visit)
		}
	case map[string]any:
		for key, value := range tree {
			visitStrings(key, value, visit)
		}
	}
}

// FileObject stands for a file or a folder whose objects could not be read.
func FileObject(file string, trail []string) Object {
	name := filepath.Base(file)
	if name == "Chart.yaml" || IsKustomizationFile(file) {
		name = filepath.Base(filepath.Dir(file))
	}
	object := Object{File: file, Trail: trail}
	object.SetName(name)
	return object
}
