package recording

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rendered is a rendered object, with what its body does not tell. A field means what that of its name in manifest.Object does.
type Rendered struct {
	Template string `json:"template"`
	FromCRDs bool   `json:"fromCRDs,omitempty"`
	// Name is set if the engine gave it another than the body has.
	Name            string           `json:"name,omitempty"`
	NamedByRevision bool             `json:"namedByRevision,omitempty"`
	Random          []string         `json:"random,omitempty"`
	LookedUp        bool             `json:"lookedUp,omitempty"`
	Repeated        []manifest.Issue `json:"repeated,omitempty"`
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
		for _, issue := range o.Issues {
			if issue.RefusedBy == manifest.Kustomize {
				issue.Problem = c.secrets.Sentence(issue.Problem)
				object.Repeated = append(object.Repeated, issue)
			}
		}
		saved = append(saved, object)
	}
	return saved
}

func parse(saved []Rendered) (manifest.Manifest, error) {
	var objects manifest.Manifest
	for _, r := range saved {
		parsed, err := manifest.ParseFile(string(r.Body), "chart/"+r.Template)
		if err != nil {
			return nil, err
		}
		if len(parsed) != 1 {
			return nil, fmt.Errorf("a body of %s holds %d objects, and not one", r.Template, len(parsed))
		}
		o := parsed[0]
		o.Ref = timeline.NewRef(o.Ref.Kind(), cmp.Or(r.Name, o.Ref.Name()))
		o.FromCRDs, o.Size = r.FromCRDs, r.Size
		o.NamedByRevision, o.Random, o.LookedUp = r.NamedByRevision, r.Random, r.LookedUp
		o.Issues = append(o.Issues, r.Repeated...)
		if o.FromCRDs {
			o.Digest = o.Fields.Digest()
		}
		objects = append(objects, o)
	}
	return objects, nil
}
