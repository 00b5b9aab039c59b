package live

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Redacted is a copy with no credential and no release's values.
// It has the releases' own objects, and of their neighbours only what the rules read.
func (s *Snapshot) Redacted() (*Snapshot, error) {
	safe, live := *s, s.Index()
	safe.Releases, safe.Objects, safe.Logs, safe.secrets = nil, nil, maps.Clone(s.Logs), nil
	scrub := scrubber{s.Secrets()}
	// kept is true for an object of a release, and false for a neighbour.
	kept, warned := map[*unstructured.Unstructured]bool{}, map[types.UID]bool{}
	// makers are the hooks and the workloads, whose warnings count even if the object that they are about is gone.
	var makers []string
	for _, r := range s.Releases {
		g, err := live.gather(r)
		if err != nil {
			return nil, err
		}
		for _, object := range g.neighbours {
			if _, known := kept[object]; !known {
				kept[object] = false
			}
		}
		for _, object := range g.own {
			kept[object], warned[object.GetUID()] = true, true
			if manifest.IsWorkload(timeline.NewRef(object.GetKind(), object.GetName())) {
				makers = append(makers, object.GetName()+"-")
			}
		}
		for _, hook := range r.Hooks {
			makers = append(makers, hook.Object.Name)
		}
		safe.Releases = append(safe.Releases, scrub.release(*r))
	}
	for _, object := range s.Objects {
		about, _, _ := unstructured.NestedStringMap(object.Object, "involvedObject")
		ofMaker := slices.ContainsFunc(makers, func(name string) bool { return strings.HasPrefix(about["name"], name) })
		switch isOwn, isKept := kept[object]; {
		case isOwn, object.GetKind() == eventKind.Kind && (warned[types.UID(about["uid"])] || ofMaker):
			safe.Objects = append(safe.Objects, scrub.object(object))
		case isKept:
			safe.Objects = append(safe.Objects, scrub.object(outline(object)))
		}
	}
	for key, log := range safe.Logs {
		safe.Logs[key] = scrub.Foreign(log)
	}
	return &safe, nil
}

// outline is a copy of another's object without its settings.
func outline(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetAnnotations(nil)
	removeKeys(object.Object["metadata"], "fieldsV1")
	volumes, _, _ := unstructured.NestedSlice(object.Object, "spec", "volumes")
	claims := slices.DeleteFunc(volumes, func(volume any) bool {
		fields, _ := volume.(map[string]any)
		return fields["persistentVolumeClaim"] == nil
	})
	removeExitMessages(object.Object["status"])
	blankData(object)
	removeKeys(object.Object["spec"], "env", "command", "args", "annotations", "volumes", "exec", "httpHeaders", "lifecycle")
	if spec, has := object.Object["spec"].(map[string]any); has && len(claims) > 0 {
		spec["volumes"] = claims // a pod may hold a claim of the release
	}
	return object
}

func removeKeys(tree any, keys ...string) {
	eachMapping(tree, func(fields map[string]any) {
		maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(keys, key) })
	})
}

func eachMapping(tree any, visit func(map[string]any)) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			eachMapping(item, visit)
		}
	case map[string]any:
		visit(tree)
		for _, child := range tree {
			eachMapping(child, visit)
		}
	}
}

// blankData keeps only the keys of a Secret or a ConfigMap.
func blankData(object *unstructured.Unstructured) {
	for section, blank := range map[string]string{"data": redact.EncodedMark, "binaryData": redact.EncodedMark, "stringData": redact.Mark} {
		entries, isMap := object.Object[section].(map[string]any)
		if !isMap {
			delete(object.Object, section)
		}
		for key := range entries {
			entries[key] = blank
		}
	}
}

type scrubber struct{ *redact.Redactor }

func (s scrubber) release(r Release) *Release {
	r.Message, r.Manifest, r.Previous = s.Foreign(r.Message), s.manifest(r.Manifest), s.manifest(r.Previous)
	r.Record.Holds = slices.Clone(r.Record.Holds)
	for i := range r.Record.Holds {
		r.Record.Holds[i].Message = s.Foreign(r.Record.Holds[i].Message)
	}
	return &r
}

func (s scrubber) manifest(objects savedManifest) savedManifest {
	var safe savedManifest
	server := apiserver.New("", manifest.Manifest(objects))
	for _, o := range objects {
		saved := savedObject{Ref: o.Ref, Template: o.Template, Size: o.Size, Body: s.object(o.Body)}
		for _, issue := range server.Issues(o) {
			issue.Problem, issue.Fix = s.Sentence(issue.Problem), s.Sentence(issue.Fix)
			saved.Issues = append(saved.Issues, issue)
		}
		safe = append(safe, saved.restore())
	}
	return safe
}

// enginesAnnotation matches the annotations that rules read. Any other may hold a copy of the object, as kubectl's and kapp's do.
var enginesAnnotation = regexp.MustCompile(`^(helm\.sh|meta\.helm\.sh|argocd\.argoproj\.io)/`)

func (s scrubber) object(live *unstructured.Unstructured) *unstructured.Unstructured {
	object, kind := live.DeepCopy(), live.GroupVersionKind().GroupKind()
	metadata, _ := object.Object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return !enginesAnnotation.MatchString(key) })
	if metav1.GetControllerOfNoCopy(object) != nil || manifest.IsCustomGroup(kind.Group) {
		removeKeys(metadata["managedFields"], "fieldsV1") // no rule asks who set their fields
	}
	switch {
	case kind == crdKind:
		removeKeys(object.Object["spec"], "schema")
	case manifest.IsCustomGroup(kind.Group):
		// A custom resource may be a Secret under another name, or hold another release's values.
		conditions, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
		object.Object = map[string]any{"apiVersion": object.GetAPIVersion(), "kind": kind.Kind, "metadata": metadata, "status": map[string]any{"conditions": conditions}}
	}
	if object.Object = s.Tree(object.Object); kind == secretKind {
		blankData(object)
	}
	return object
}
