package kubetest

import (
	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// wanted is the object as a write would leave it. It may change stored, which is nil if there is no such object yet.
func (r call) wanted(stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if r.patchType() == types.JSONPatchType {
		return patched(stored, r.sent)
	}
	sent, err := r.decode()
	if err != nil || stored == nil || r.Verb != "patch" {
		return sent, err
	}
	switch r.patchType() {
	case types.ApplyPatchType:
		if status, has := stored.Object["status"]; has {
			sent.Object["status"] = status
		}
		if len(sent.GetFinalizers()) == 0 {
			sent.SetFinalizers(stored.GetFinalizers())
		}
		return sent, nil
	case types.StrategicMergePatchType:
		typed, err := scheme.Scheme.New(r.at.kind.GroupVersionKind)
		if err == nil {
			stored.Object, err = strategicpatch.StrategicMergeMapPatch(stored.Object, sent.Object, typed)
		}
		return stored, err
	default:
		stored.Object = merge(stored.Object, sent.Object)
		return stored, nil
	}
}

// decode reads JSON, or the protobuf that typed clients send by default.
func (r call) decode() (*unstructured.Unstructured, error) {
	sent := &unstructured.Unstructured{}
	if r.http.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
		return sent, json.Unmarshal(r.sent, &sent.Object)
	}
	typed, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), r.sent)
	if err == nil {
		sent.Object = fieldsOf(typed)
	}
	return sent, err
}

// patched applies a JSON patch.
func patched(stored *unstructured.Unstructured, patch []byte) (*unstructured.Unstructured, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	text, err := stored.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if text, err = operations.Apply(text); err != nil {
		return nil, err
	}
	return stored, stored.UnmarshalJSON(text)
}
