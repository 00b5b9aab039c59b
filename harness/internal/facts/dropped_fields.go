package facts

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// DroppedField is a field that an earlier rendering of an object had, and a later one lacks.
type DroppedField struct {
	// Path is as in manifest.Fields, and Pointer is the JSON pointer into the stored object.
	Path, Pointer string
	// steps leads to the field through a manager's FieldsV1: a field's name, or an entry's key and its value.
	steps [][2]string
}

// entryKeys are the fields by which Kubernetes merges the entries of a list. Any other list is replaced whole.
var entryKeys = []string{"mountPath", "containerPort", "port", "name", "ip"}

// StillStored lists the fields of before that after lacks, and that stored has as before had them.
// They come in an order in which a JSON patch can remove them one by one.
func StillStored(before, after, stored map[string]any) []DroppedField {
	found := DroppedField{}.within(asStored(before), asStored(after), asStored(stored))
	slices.Reverse(found)
	return found
}

// asStored keeps what FieldsOf does.
func asStored(body map[string]any) map[string]any {
	kept := maps.Clone(body)
	metadata, _ := body["metadata"].(map[string]any)
	kept["metadata"] = map[string]any{"labels": metadata["labels"], "annotations": metadata["annotations"]}
	if texts, has := body["stringData"].(map[string]any); has {
		data, _ := body["data"].(map[string]any)
		merged := map[string]any{}
		maps.Copy(merged, data)
		for path, encoded := range manifest.FieldsOf(map[string]any{"stringData": texts}) {
			merged[strings.TrimPrefix(path, "data.")] = encoded
		}
		kept["data"] = merged
	}
	delete(kept, "stringData")
	delete(kept, "status")
	return kept
}

func (d DroppedField) child(suffix, token string, step [2]string) DroppedField {
	return DroppedField{
		Path:    strings.TrimPrefix(d.Path+suffix, "."),
		Pointer: d.Pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(token),
		steps:   append(slices.Clone(d.steps), step),
	}
}

func (d DroppedField) within(before, after, stored map[string]any) (found []DroppedField) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		field := d.child("."+key, key, [2]string{key})
		next, stays := after[key]
		// Others add entries of their own to these, so they never go whole.
		isShared := slices.Contains([]string{"metadata", "labels", "annotations", "data"}, key)
		switch old := before[key].(type) {
		case map[string]any:
			if nextMap, _ := next.(map[string]any); nextMap != nil || isShared {
				storedMap, _ := stored[key].(map[string]any)
				found = append(found, field.within(old, nextMap, storedMap)...)
				continue
			}
		case []any:
			if nextList, isList := next.([]any); isList {
				storedList, _ := stored[key].([]any)
				found = append(found, field.among(old, nextList, storedList)...)
			}
		}
		// A null asks for the field's removal.
		if !stays && isStored(key, before[key], stored[key]) {
			found = append(found, field)
		}
	}
	return found
}

func (d DroppedField) among(before, after, stored []any) (found []DroppedField) {
	for i, item := range stored {
		entry, _ := item.(map[string]any)
		at := slices.IndexFunc(entryKeys, func(key string) bool { return entry[key] != nil })
		if at < 0 {
			continue
		}
		key, value := entryKeys[at], fmt.Sprint(entry[entryKeys[at]])
		twinIn := func(list []any) map[string]any {
			for _, other := range list {
				if twin, _ := other.(map[string]any); fmt.Sprint(twin[key]) == value {
					return twin
				}
			}
			return nil
		}
		field := d.child("["+manifest.EntryName(entry, i)+"]", strconv.Itoa(i), [2]string{key, value})
		switch old, next := twinIn(before), twinIn(after); {
		case old == nil:
		case next != nil:
			found = append(found, field.within(old, next, entry)...)
		default:
			found = append(found, field)
		}
	}
	return found
}

// isStored is false for a value that is empty, which the API server leaves out.
func isStored(key string, rendered, stored any) bool {
	want, have := manifest.FieldsOf(map[string]any{"." + key: rendered}), manifest.FieldsOf(map[string]any{"." + key: stored})
	maps.DeleteFunc(want, func(_, value string) bool { return value == "null" })
	return stored != nil && len(want) > 0 && len(want.Drifted(have)) == 0
}

// IsIn reports whether a manager's FieldsV1 holds the field.
func (d DroppedField) IsIn(fieldsV1 []byte) bool {
	var set map[string]any
	if json.Unmarshal(fieldsV1, &set) != nil {
		return false
	}
	for i, step := range d.steps {
		// A set ends at a list or a map that is held whole.
		if len(set) == 0 {
			return i > 0 && set != nil
		}
		set = member(set, step)
	}
	return set != nil
}

func member(set map[string]any, step [2]string) map[string]any {
	found, _ := set["f:"+step[0]].(map[string]any)
	if step[1] == "" {
		return found
	}
	for name, child := range set {
		var keys map[string]any
		if json.Unmarshal([]byte(strings.TrimPrefix(name, "k:")), &keys) == nil && fmt.Sprint(keys[step[0]]) == step[1] {
			entry, _ := child.(map[string]any)
			return entry
		}
	}
	return nil
}
