package manifest

import (
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// RepeatedKey is a key that an object's YAML has twice in one mapping. Its body holds only the last.
type RepeatedKey struct {
	Key string `json:"key"`
	// Path is as in Fields.
	Path string `json:"path"`
}

// repeatedKeys lists those of one object of a document. It is slow, and is for a document that strict reading refused.
func repeatedKeys(body *unstructured.Unstructured, document []byte) (found []RepeatedKey) {
	var root yamlv3.Node
	if yamlv3.Unmarshal(document, &root) != nil || len(root.Content) == 0 {
		return nil
	}
	visitRepeats(itemOf(root.Content[0], body), "", func(key, path string) {
		// A helper often repeats one label in the object, its selector and its pod template.
		if !slices.ContainsFunc(found, func(told RepeatedKey) bool { return told.Key == key }) {
			found = append(found, RepeatedKey{key, strings.Replace(strings.TrimPrefix(path, "."), "stringData.", "data.", 1)})
		}
	})
	return found
}

// itemOf finds an object in a List. Any other document is the object itself.
func itemOf(document *yamlv3.Node, body *unstructured.Unstructured) *yamlv3.Node {
	for _, item := range child(document, "items").Content {
		if child(item, "kind").Value == body.GetKind() && child(child(item, "metadata"), "name").Value == body.GetName() {
			return item
		}
	}
	return document
}

func visitRepeats(node *yamlv3.Node, path string, visit func(key, path string)) {
	if node.Kind == yamlv3.SequenceNode {
		for i, item := range node.Content {
			name := strconv.Itoa(i)
			if named := child(item, "name"); named.Kind == yamlv3.ScalarNode {
				name = named.Value
			}
			visitRepeats(item, path+"["+name+"]", visit)
		}
		return
	}
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i].Value
		if seen[key] {
			visit(key, path+"."+key)
		}
		seen[key] = true
		visitRepeats(node.Content[i+1], path+"."+key, visit)
	}
}

// child is the last value of a key, or an empty node.
func child(mapping *yamlv3.Node, key string) *yamlv3.Node {
	for i := len(mapping.Content) - 2; i >= 0 && mapping.Kind == yamlv3.MappingNode; i -= 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yamlv3.Node{}
}
