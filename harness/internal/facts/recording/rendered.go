package recording

import (
	"cmp"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rendered is a rendered object, with what its body does not tell. A field means what that of its name in manifest.Object does.
type Rendered struct {
	Template string `json:"template"`
	FromCRDs bool   `json:"fromCRDs,omitempty"`
	// Name is set if the engine gave it another than the body has.
	Name            string                 `json:"name,omitempty"`
	NamedByRevision bool                   `json:"namedByRevision,omitempty"`
	Random          []string               `json:"random,omitempty"`
	LookedUp        bool                   `json:"lookedUp,omitempty"`
	RepeatedKeys    []manifest.RepeatedKey `json:"repeatedKeys,omitempty"`
	// Size is that of the body before it was redacted and cut.
	Size int             `json:"size"`
	Body json.RawMessage `json:"body"`
}

func (c *Capture) rendered(objects manifest.Manifest) []Rendered {
	var saved []Rendered
	for _, o := range objects {
		object := Rendered{
			Template: o.Template, FromCRDs: o.FromCRDs, Size: o.Size, Body: encode(c.body(o.Body)),
			NamedByRevision: o.NamedByRevision, Random: o.Random, LookedUp: o.LookedUp,
		}
		if o.Ref.Name() != o.Body.GetName() {
			object.Name = c.secrets.Name(o.Ref.Name())
		}
		for _, repeated := range o.RepeatedKeys {
			repeated.Key, repeated.Path = c.secrets.Name(repeated.Key), c.secrets.Name(repeated.Path)
			object.RepeatedKeys = append(object.RepeatedKeys, repeated)
		}
		saved = append(saved, object)
	}
	return saved
}

func parse(saved []Rendered) (manifest.Manifest, error) {
	var objects manifest.Manifest
	for _, r := range saved {
		body := &unstructured.Unstructured{}
		if err := kjson.Unmarshal(r.Body, &body.Object); err != nil {
			return nil, err
		}
		o := manifest.New(body, r.Template)
		o.Ref = timeline.NewRef(o.Ref.Kind(), cmp.Or(r.Name, o.Ref.Name()))
		o.FromCRDs, o.Size, o.RepeatedKeys = r.FromCRDs, r.Size, r.RepeatedKeys
		o.NamedByRevision, o.Random, o.LookedUp = r.NamedByRevision, r.Random, r.LookedUp
		objects = append(objects, o)
	}
	return objects, nil
}
