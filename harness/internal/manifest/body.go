package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Text reads a field of the body as text, even where the chart forgot the quotes. It is empty if there is none.
func (o Object) Text(path ...string) string {
	if o.Body == nil {
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Body.Object, path...) // it is nil on an error
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	return fmt.Sprint(value)
}

// Mapping reads a mapping of the body without copying it. It is nil if there is none.
func (o Object) Mapping(path ...string) map[string]any {
	if o.Body == nil {
		return nil
	}
	return nested(o.Body.Object, path...)
}

// SyncOptions is the annotation by which an object tells Argo CD how to apply it.
const SyncOptions = "argocd.argoproj.io/sync-options"

// HasSyncOption reports whether that annotation has an option, such as Prune=false.
func (o Object) HasSyncOption(option string) bool {
	return slices.Contains(commaList(o.Text("metadata", "annotations", SyncOptions)), option)
}

// derived holds, by type, what has been made of one body.
type derived struct {
	body   *unstructured.Unstructured
	digest *Digest
	values sync.Map
}

// Digest stands for the content of a body. Since that may be a Secret's, it must not leave the process.
type Digest [sha256.Size]byte

// Digest is the same for objects whose bodies are equal.
func (o Object) Digest() Digest {
	if o.derived != nil && o.derived.body == o.Body && o.derived.digest != nil {
		return *o.derived.digest
	}
	return sha256.Sum256(encode(o.Body))
}

func encode(body *unstructured.Unstructured) []byte {
	encoded, _ := json.Marshal(body.Object) // it was decoded from JSON
	return encoded
}

// Once builds the T of an object's body, unless a copy of the object has done so. Callers share it, and must not change it.
// It is safe for concurrent use.
func Once[T any](o Object, build func(Object) T) T {
	if o.derived == nil || o.derived.body != o.Body {
		return build(o)
	}
	value, known := o.derived.values.Load(reflect.TypeFor[T]())
	if !known {
		held := o // so that a call which finds the value allocates nothing
		value, _ = o.derived.values.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(func() T { return build(held) }))
	}
	return value.(func() T)()
}

// Knowing is a copy of an object for which Once gives the value.
func Knowing[T any](o Object, value T) Object {
	o.derived = &derived{body: o.Body}
	Once(o, func(Object) T { return value })
	return o
}

func nested(fields map[string]any, path ...string) map[string]any {
	for _, key := range path {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

func commaList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// templatePath leads to the pod template of a kind.
func templatePath(kind string) []string {
	switch kind {
	case "Pod":
		return nil
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

// StandInProvisioner marks a StorageClass that is to get the provisioner of the cluster's default class when it is applied.
const StandInProvisioner = "seatrial.dev/default"
