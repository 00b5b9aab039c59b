package fakeapi

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// target is what a request's path names. For a collection, the name is empty.
type target struct {
	kind            schema.GroupVersionKind
	resource        schema.GroupResource
	namespace, name string
}

func (s *Server) targetOf(r *http.Request) (found target, served bool) {
	parts := strings.Split(r.PathValue("rest"), "/")
	if len(parts) > 2 && parts[0] == "namespaces" {
		found.namespace, parts = parts[1], parts[2:]
	}
	found.name = strings.Join(parts[1:], "/")
	for _, resource := range s.servedAt(groupVersion(r)) {
		if resource.Name == parts[0] {
			found.kind, found.resource = groupVersion(r).WithKind(resource.Kind), schema.GroupResource{Group: resource.Group, Resource: resource.Name}
			return found, true
		}
	}
	return found, false
}

func (s *Server) serveObjects(w http.ResponseWriter, r *http.Request) {
	target, served := s.targetOf(r)
	switch query := r.URL.Query(); {
	case !served:
		http.NotFound(w, r)
	case query.Has("sendInitialEvents"):
		Refuse(w, apierrors.NewBadRequest("list first")) // as an older server would, so that informers fall back
	case query.Has("watch"):
		// A watch stays open, and shows no change.
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	default:
		if answer, refusal := s.handle(r, target); refusal != nil {
			Refuse(w, refusal)
		} else {
			reply(w, http.StatusOK, answer)
		}
	}
}

func (s *Server) handle(r *http.Request, target target) (any, *apierrors.StatusError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.URL.Path
	stored := s.objects[key]
	switch applies := r.Header.Get("Content-Type") == string(types.ApplyYAMLPatchType); {
	case r.Method == http.MethodGet && target.name == "":
		return s.list(r, target)
	case stored == nil && r.Method != http.MethodPost && !applies:
		return nil, apierrors.NewNotFound(target.resource, target.name)
	case r.Method == http.MethodGet:
		return stored, nil
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
		return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess}, nil
	}
	object, err := written(r, stored)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if object.GetAPIVersion() != target.kind.GroupVersion().String() {
		return nil, apierrors.NewBadRequest("the API version in the data does not match the expected API version")
	}
	if r.Method == http.MethodPost {
		if key = path.Join(key, object.GetName()); s.objects[key] != nil {
			return nil, apierrors.NewAlreadyExists(target.resource, object.GetName())
		}
	}
	object.SetNamespace(target.namespace)
	if object.GetKind() == "CustomResourceDefinition" {
		object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Established", "status": "True"}}}
	}
	if !r.URL.Query().Has("dryRun") {
		s.revision++
		object.SetResourceVersion(strconv.Itoa(s.revision))
		s.objects[key] = object
	} else if stored != nil {
		object.SetResourceVersion(stored.GetResourceVersion())
	}
	return object, nil
}

func (s *Server) list(r *http.Request, target target) (any, *apierrors.StatusError) {
	byLabel, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	byField, err := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	list := new(unstructured.UnstructuredList)
	list.SetGroupVersionKind(target.kind.GroupVersion().WithKind(target.kind.Kind + "List"))
	list.SetResourceVersion(strconv.Itoa(s.revision))
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		object := s.objects[key]
		if object.GroupVersionKind() == target.kind && (target.namespace == "" || object.GetNamespace() == target.namespace) &&
			byLabel.Matches(labels.Set(object.GetLabels())) && byField.Matches(fields.Set{"metadata.name": object.GetName()}) {
			list.Items = append(list.Items, *object)
		}
	}
	return list, nil
}

// written is the object as a request would leave it. A server-side apply replaces it whole, and a status is stored as it is sent.
func written(r *http.Request, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	switch contentType := r.Header.Get("Content-Type"); {
	case contentType == runtime.ContentTypeProtobuf:
		var typed runtime.Object
		if typed, err = runtime.Decode(scheme.Codecs.UniversalDeserializer(), body); err == nil {
			body, err = json.Marshal(typed)
		}
	case r.Method == http.MethodPatch && contentType != string(types.ApplyYAMLPatchType):
		body, err = patched(stored, types.PatchType(contentType), body)
	default:
		body, err = yaml.YAMLToJSON(body)
	}
	if err != nil {
		return nil, err
	}
	object := new(unstructured.Unstructured)
	return object, object.UnmarshalJSON(body)
}

func patched(stored *unstructured.Unstructured, patchType types.PatchType, patch []byte) ([]byte, error) {
	before, err := stored.MarshalJSON()
	if err != nil {
		return nil, err
	}
	switch patchType {
	case types.StrategicMergePatchType:
		typed, err := scheme.Scheme.New(stored.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		return strategicpatch.StrategicMergePatch(before, patch, typed)
	case types.JSONPatchType:
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(before)
	default:
		return jsonpatch.MergePatch(before, patch)
	}
}
