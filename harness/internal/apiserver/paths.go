package apiserver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// spot is where a path of the server's leads in a body.
type spot struct {
	// path is as manifest.Fields writes it. It goes on past the last field that the body has.
	path string
	// value is nil if the body lacks the field.
	value any
	// parent and key are set if the field is an entry of a mapping.
	parent map[string]any
	key    string
}

// PathIn turns a path as the server writes it, such as spec.ports[0] or .spec.ports[port=80], into one of manifest.Fields.
func PathIn(o manifest.Object, serverPath string) string { return find(o.Body, serverPath).path }

func find(body *unstructured.Unstructured, serverPath string) spot {
	at, rest := spot{}, serverPath
	if body != nil {
		at.value = body.Object
	}
	for rest = strings.TrimPrefix(rest, "."); rest != ""; rest = strings.TrimPrefix(rest, ".") {
		var token string
		mapping, _ := at.value.(map[string]any)
		items, isList := at.value.([]any)
		token, rest = cutToken(rest, mapping)
		inner, inBrackets := strings.CutPrefix(token, "[")
		inner = strings.TrimSuffix(inner, "]")
		switch position := positionOf(items, inner); {
		case !inBrackets || mapping != nil || !isList && !isIndex(inner):
			at = spot{path: at.path + "." + inner, value: mapping[inner], parent: mapping, key: inner}
		case position < 0:
			at = spot{path: at.path + token}
		default:
			entry, _ := items[position].(map[string]any)
			at = spot{path: at.path + "[" + manifest.EntryName(entry, position) + "]", value: items[position]}
		}
	}
	at.path = strings.TrimPrefix(at.path, ".")
	if key, isText := strings.CutPrefix(at.path, "stringData."); isText {
		at.path = "data." + key
	}
	return at
}

// cutToken takes the next key or brackets off a path. Only the mapping tells whether a dot is part of a key.
func cutToken(path string, mapping map[string]any) (token, rest string) {
	end := strings.IndexAny(path, ".[")
	if end == 0 {
		end = len(leadingBrackets.FindString(path))
	}
	if end <= 0 {
		end = len(path)
	}
	for key := range mapping {
		if len(key) > end && manifest.IsWithin(path, key) {
			end = len(key)
		}
	}
	return path[:end], path[end:]
}

var (
	leadingBrackets = regexp.MustCompile(`^\[(?:="(?:[^"\\]|\\.)*"|[^\]])*\]`)
	entryKey        = regexp.MustCompile(`(\w*)=("(?:[^"\\]|\\.)*"|[^,\]]*)`)
)

func isIndex(text string) bool { return strings.Trim(text, "0123456789") == "" }

// positionOf finds a list's entry by its index, its name, or its keys, of which it may lack those with a default. It is -1 if there is none.
func positionOf(items []any, selector string) int {
	if position, err := strconv.Atoi(selector); err == nil && 0 <= position && position < len(items) {
		return position
	}
	keys := entryKey.FindAllStringSubmatch(selector, -1)
	return slices.IndexFunc(items, func(item any) bool {
		entry, _ := item.(map[string]any)
		differs := func(key []string) bool {
			value, _ := cutValue(key[2])
			return entry[key[1]] != nil && fmt.Sprint(entry[key[1]]) != value
		}
		return entry["name"] == selector || len(keys) > 0 && !slices.ContainsFunc(keys, differs)
	})
}

// without is the body less some fields, by the server's paths.
func without(body *unstructured.Unstructured, paths []string) *unstructured.Unstructured {
	if len(paths) > 0 {
		body = body.DeepCopy()
	}
	for _, path := range paths {
		at := find(body, path)
		delete(at.parent, at.key)
	}
	return body
}
