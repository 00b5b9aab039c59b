package live

import (
	"encoding/json"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// savedObject is a rendered object in a snapshot's file. It keeps what its redacted body no longer tells.
type savedObject struct {
	Ref      timeline.Ref               `json:"ref"`
	Template string                     `json:"template,omitempty"`
	Issues   []apiserver.Issue          `json:"issues,omitempty"`
	Size     int                        `json:"size,omitempty"`
	Body     *unstructured.Unstructured `json:"body"`
}

// savedManifest is a manifest that can be in such a file.
type savedManifest manifest.Manifest

func (m savedManifest) MarshalJSON() ([]byte, error) {
	saved, server := make([]savedObject, len(m)), apiserver.New("", manifest.Manifest(m))
	for i, o := range m {
		saved[i] = savedObject{Ref: o.Ref, Template: o.Template, Issues: server.Issues(o), Size: o.Size, Body: o.Body}
	}
	return json.Marshal(saved)
}

func (m *savedManifest) UnmarshalJSON(data []byte) error {
	var saved []savedObject
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	for _, object := range saved {
		if object.Body == nil {
			return fmt.Errorf("%s has no body", object.Ref)
		}
		for _, issue := range object.Issues {
			if _, err := regexp.Compile(issue.Refusal); err != nil {
				return fmt.Errorf("%s: %w", object.Ref, err)
			}
		}
		*m = append(*m, object.restore())
	}
	return nil
}

func (s savedObject) restore() manifest.Object {
	o := manifest.New(s.Body, s.Template)
	o.Ref, o.Size = s.Ref, s.Size
	return apiserver.WithIssues(o, s.Issues)
}
