package recording

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// Capture turns what the steps of one run saw into what may be saved. It changes nothing that it is given.
type Capture struct {
	secrets *redact.Redactor
	// values are those of Secrets. Each is saved as its place here, so that a replay can tell which are equal.
	values []string
}

// NewCapture takes the redactor of the run, which must have ended.
func NewCapture(secrets *redact.Redactor) *Capture { return &Capture{secrets: secrets} }

// Observed takes a step's evidence, and the objects that its Live describes.
func (c *Capture) Observed(raw facts.Evidence, live []observe.Stored) *Observed {
	e := raw.MapText(c.secrets.Foreign)
	return &Observed{
		Manifest: c.rendered(e.Manifest), Previous: c.rendered(e.Previous), Unrendered: c.rendered(e.Unrendered),
		Claim: e.Claim, StuckBy: e.StuckBy, Message: e.Message, Warnings: e.Warnings, Undone: e.Undone, OutOfSync: e.OutOfSync,
		Events: c.secrets.Timeline(raw.Events), Objects: c.stored(live), Unassigned: e.Unassigned, PodSecurity: e.PodSecurity,
		Edits: e.Edits, Placeholders: e.Placeholders, Unserved: e.Unserved, HandOver: e.HandOver, Interruption: e.Interruption,
		Requests: e.Requests, Volumes: e.Volumes, Reinstalled: e.Reinstalled,
		Began: e.Began, Claimed: e.Claimed, WatchedFrom: e.WatchedFrom, HealthyAt: e.HealthyAt, Now: e.Now,
		StandIn: e.StandIn, Unready: e.Unready, ExternalWriters: e.ExternalWriters,
		Timeout: e.Timeout, Patience: e.Patience, Patient: e.Patient, DefaultPatience: e.DefaultPatience,
	}
}

// Status is a state of the engine's own resource. It is null for one that is no JSON object.
func (c *Capture) Status(status json.RawMessage) json.RawMessage {
	var tree map[string]any
	_ = json.Unmarshal(status, &tree)
	return encode(c.secrets.Tree(tree))
}

func (c *Capture) stored(live []observe.Stored) []observe.Stored {
	var saved []observe.Stored
	for _, object := range live {
		body := object.Body.DeepCopy()
		trim(body)
		body.Object = c.body(body)
		saved = append(saved, observe.Stored{Body: body, Deleted: object.Deleted})
	}
	return saved
}

// trim takes out what is large, and says nothing of a release.
func trim(body *unstructured.Unstructured) {
	body.SetManagedFields(nil)
	body.SetResourceVersion("")
	unstructured.RemoveNestedField(body.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if body.GetKind() == "ReplicaSet" && metav1.GetControllerOf(body) != nil {
		unstructured.RemoveNestedField(body.Object, "spec", "template") // its pods and its Deployment have it
	}
	if body.GetKind() != "Pod" {
		return
	}
	status, _ := body.Object["status"].(map[string]any)
	for _, list := range []string{"conditions", "initContainerStatuses", "containerStatuses"} {
		entries, _ := status[list].([]any)
		for _, entry := range entries {
			fields, _ := entry.(map[string]any)
			for _, name := range []string{"lastProbeTime", "observedGeneration", "containerID", "imageID", "user", "volumeMounts"} {
				delete(fields, name)
			}
		}
	}
}

// body is a copy without credentials, and with long texts cut short.
func (c *Capture) body(raw *unstructured.Unstructured) map[string]any {
	safe := c.secrets.Tree(raw.Object)
	if raw.GetKind() == "Secret" {
		c.number(raw.Object, safe, "data")
		c.number(raw.Object, safe, "stringData")
	}
	cutTexts(safe)
	return safe
}

// number puts "[secret 1]" and so on for the blanked values in a section of a Secret. What the API server refuses in them stays so.
func (c *Capture) number(raw, safe map[string]any, section string) {
	values, _ := raw[section].(map[string]any)
	blanked, _ := safe[section].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		key = c.secrets.Name(key)
		text, isText := value.(string)
		switch decoded, err := base64.StdEncoding.DecodeString(text); {
		case value == nil || value == "":
			blanked[key] = value
		case !isText:
			blanked[key] = 1
		case section == "stringData":
			blanked[key] = c.alias(text)
		case err == nil:
			blanked[key] = base64.StdEncoding.EncodeToString([]byte(c.alias(string(decoded))))
		}
	}
}

func (c *Capture) alias(value string) string {
	if !slices.Contains(c.values, value) {
		c.values = append(c.values, value)
	}
	return fmt.Sprintf("[secret %d]", slices.Index(c.values, value)+1)
}

// cutTexts shortens the long texts of a JSON tree, in place. Texts that differ still do, and base64 stays valid.
func cutTexts(tree any) any {
	const kept = 1024
	switch tree := tree.(type) {
	case string:
		if len(tree) > kept {
			return fmt.Sprintf("%s%.4x", tree[:kept], sha256.Sum256([]byte(tree)))
		}
	case map[string]any:
		for key, child := range tree {
			tree[key] = cutTexts(child)
		}
	case []any:
		for i, child := range tree {
			tree[i] = cutTexts(child)
		}
	}
	return tree
}

func encode(tree map[string]any) json.RawMessage {
	encoded, _ := json.Marshal(tree) // it came from JSON
	return encoded
}
