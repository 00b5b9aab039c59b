package observe

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// MapTexts changes every text of a JSON tree, in place.
func MapTexts(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case map[string]any:
		for key, child := range value {
			value[key] = MapTexts(child, change)
		}
	case []any:
		for i, child := range value {
			value[i] = MapTexts(child, change)
		}
	}
	return value
}

// WithoutSecretData is a copy of an object's body. That of a Secret keeps only its keys.
func WithoutSecretData(object *unstructured.Unstructured) map[string]any {
	body := object.DeepCopy().Object
	for _, section := range []string{"data", "stringData"} {
		if body[section] == nil || object.GetKind() != "Secret" {
			continue
		}
		entries, isMap := body[section].(map[string]any)
		if !isMap {
			body[section] = Redacted
		}
		for key := range entries {
			entries[key] = Redacted
		}
	}
	return body
}
