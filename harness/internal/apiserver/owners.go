package apiserver

import (
	"bytes"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// StateOf is the state of an object that a cluster has stored.
func StateOf(stored *unstructured.Unstructured) *State { return &State{Answer: Answer{Stored: stored}} }

// SetBy gives the fields of a stored object that a field manager holds, with the keys of the list entries that they are in.
func (s Server) SetBy(stored *unstructured.Unstructured, manager string) manifest.Fields {
	defer emulate(s.minor)()
	r, _ := s.resource(stored.GroupVersionKind())
	if r == nil {
		return nil
	}
	m, err := r.merging()
	if err != nil {
		return nil
	}
	whole, err := m.types.ObjectToTyped(stored, typed.AllowDuplicates)
	if err != nil {
		return nil
	}
	held := fieldpath.NewSet()
	for _, entry := range stored.GetManagedFields() {
		own := fieldpath.NewSet()
		if entry.Manager == manager && entry.Subresource != "status" && own.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) == nil {
			held = held.Union(own)
		}
	}
	content, _ := whole.ExtractItems(held.Leaves(), typed.WithAppendKeyFields()).AsValue().Unstructured().(map[string]any)
	return manifest.FieldsOf(content)
}
