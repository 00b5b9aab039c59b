package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Fields is an object's labels, annotations and content, by paths such as spec.template.spec.containers[app].image.
// It holds Secrets' values: only its paths may leave the process.
type Fields map[string]string

const null = "null"

// FieldsOf flattens an object, or a patch to one.
func FieldsOf(body map[string]any) Fields {
	fields := Fields{}
	for _, key := range slices.Sorted(maps.Keys(body)) {
		switch entries, _ := body[key].(map[string]any); key {
		case "apiVersion", "kind", "status":
		case "metadata":
			for _, section := range []string{"labels", "annotations"} {
				if entries[section] != nil {
					fields.add("metadata."+section, entries[section])
				}
			}
		case "stringData": // the API server stores it as data, over any entry of that name
			for name, text := range entries {
				fields["data."+name] = base64.StdEncoding.EncodeToString(fmt.Append(nil, text))
			}
		default:
			fields.add(key, body[key])
		}
	}
	delete(fields, "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration")
	return fields
}

func (f Fields) add(path string, value any) {
	switch value := value.(type) {
	case string:
		f[path] = value
	case map[string]any:
		f.addMapping(path, value)
	case []any:
		for i, item := range value {
			entry, isObject := item.(map[string]any)
			if !isObject {
				f.addLeaf(path, value)
				return
			}
			f.add(path+"["+EntryName(entry, i)+"]", entry)
		}
	default:
		f.addLeaf(path, value)
	}
}

func (f Fields) addMapping(path string, entries map[string]any) {
	var ambiguous []string
	for key, child := range entries {
		switch {
		case strings.HasPrefix(key, "$"): // a directive of a strategic merge
		case strings.ContainsAny(key, ".["):
			ambiguous = append(ambiguous, key)
		default:
			f.add(path+"."+key, child)
		}
	}
	// Such a key may have the path of another field. The same one must win each time, or the object would seem to be random.
	slices.Sort(ambiguous)
	for _, key := range ambiguous {
		f.add(path+"."+key, entries[key])
	}
}

// EntryName is what a path has in brackets for an entry of a list: its name, or else its position.
func EntryName(entry map[string]any, position int) string {
	if name, named := entry["name"].(string); named {
		return name
	}
	return strconv.Itoa(position)
}

func (f Fields) addLeaf(path string, value any) {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	f[path] = string(encoded)
}

var position = regexp.MustCompile(`\[\d+\]`)

// IsByPosition reports whether a path leads through a list entry that has no name.
func IsByPosition(path string) bool { return position.MatchString(path) }

// IsWithin reports whether a path is one of the fields, or leads into one.
func IsWithin(path string, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		rest, found := strings.CutPrefix(path, field)
		return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

// Differences lists the paths at which the two differ, sorted.
func (f Fields) Differences(other Fields) []string {
	paths := []string{}
	for path, value := range f {
		if value != other[path] {
			paths = append(paths, path)
		}
	}
	for path, value := range other {
		if _, isShared := f[path]; !isShared && value != "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Drifted lists the paths at which a stored object is not as f asks, sorted. It allows for what the API server
// does to any object: it adds defaults, leaves out empty values, and spells quantities its own way.
func (f Fields) Drifted(stored Fields) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(path string) bool {
		want := f[path]
		have, present := stored[path]
		switch {
		case want == have, want == null, want == "":
			return true
		case !present:
			return want == "false" || want == "0"
		case !strings.Contains(path, "resources.") && !strings.HasSuffix(path, "sizeLimit"):
			return false
		}
		wanted, wantErr := resource.ParseQuantity(want)
		had, haveErr := resource.ParseQuantity(have)
		return wantErr == nil && haveErr == nil && wanted.Cmp(had) == 0
	})
}
