package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/itchyny/gojq"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// jqLimit is how long Argo CD lets an expression run.
const jqLimit = time.Second

// ignoredDifference is an entry of an Application's ignoreDifferences.
type ignoredDifference struct {
	Group             string   `json:"group"`
	Kind              string   `json:"kind"`
	Name              string   `json:"name"`
	Namespace         string   `json:"namespace"`
	JSONPointers      []string `json:"jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions"`
	Managers          []string `json:"managedFieldsManagers"`
}

type ignoredDifferences []ignoredDifference

func readIgnored(written []json.RawMessage) ignoredDifferences {
	entries := make(ignoredDifferences, len(written))
	for i, text := range written {
		_ = json.Unmarshal(text, &entries[i]) // a field of the wrong type covers nothing
	}
	return entries
}

// paths is Semantics.Ignores. Like Argo CD, it passes over a path that does not fit the object.
func (entries ignoredDifferences) paths(o manifest.Object, namespace string) []string {
	covering := slices.DeleteFunc(slices.Clone(entries), func(entry ignoredDifference) bool { return !entry.covers(o, namespace) })
	if len(covering) == 0 {
		return nil
	}
	document := asStored(o)
	whole := fieldsIn(document)
	for _, entry := range covering {
		for _, pointer := range entry.JSONPointers {
			document = withoutPointer(document, pointer)
		}
		for _, expression := range entry.JQPathExpressions {
			document = withoutJQPath(document, expression)
		}
	}
	return whole.Differences(fieldsIn(document))
}

// haveManager is Semantics.IgnoresManager.
func (entries ignoredDifferences) haveManager(o manifest.Object, namespace, manager string) bool {
	return slices.ContainsFunc(entries, func(d ignoredDifference) bool { return d.covers(o, namespace) && slices.Contains(d.Managers, manager) })
}

func (d ignoredDifference) covers(o manifest.Object, namespace string) bool {
	if o.Body == nil {
		return false
	}
	kind := o.Body.GroupVersionKind()
	sameGroup, _ := path.Match(d.Group, kind.Group)
	sameKind, _ := path.Match(d.Kind, kind.Kind)
	sameName := d.Name == "" || d.Name == o.Body.GetName()
	sameNamespace := d.Namespace == "" || d.Namespace == cmp.Or(o.Body.GetNamespace(), namespace)
	return sameGroup && sameKind && sameName && sameNamespace
}

// asStored moves a Secret's stringData to data, where the live object has it and so where an entry looks for it.
func asStored(o manifest.Object) []byte {
	body := maps.Clone(o.Body.Object)
	if _, written := body["stringData"]; written {
		body["data"] = o.Fields.Under("data.")
		delete(body, "stringData")
	}
	document, _ := json.Marshal(body) // it was decoded from JSON
	return document
}

func fieldsIn(document []byte) manifest.Fields {
	var body map[string]any
	_ = json.Unmarshal(document, &body) // without its root, it has no fields
	return manifest.FieldsOf(body)
}

func withoutPointer(document []byte, pointer string) []byte {
	operations, _ := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}})
	patch, err := jsonpatch.DecodePatch(operations)
	if err != nil {
		return document
	}
	if patched, err := patch.Apply(document); err == nil {
		return patched
	}
	return document
}

func withoutJQPath(document []byte, expression string) []byte {
	var body map[string]any
	query, err := gojq.Parse("del(" + expression + ")")
	if err != nil || json.Unmarshal(document, &body) != nil {
		return document
	}
	ctx, cancel := context.WithTimeout(context.Background(), jqLimit)
	defer cancel()
	first, _ := query.RunWithContext(ctx, body).Next()
	if left, isObject := first.(map[string]any); isObject {
		document, _ = json.Marshal(left) // it was decoded from JSON
	}
	return document
}
