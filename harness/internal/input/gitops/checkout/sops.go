package checkout

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
)

// Placeholder stands for a value that is encrypted, or kept outside the repository.
const Placeholder = schema.Placeholder

var (
	encrypted     = regexp.MustCompile(`ENC\[AES256_GCM,data:[^\]]*,type:(\w+)\]`)
	dotenvTrailer = regexp.MustCompile(`(?m)^sops_\w+=.*\n?`)
)

// withoutSOPS puts placeholders in the place of encrypted values, and drops SOPS' own keys. Other files stay as they are.
func withoutSOPS(file string, text []byte) []byte {
	if !encrypted.Match(text) {
		return text
	}
	if dotenvTrailer.Match(text) {
		return encrypted.ReplaceAll(dotenvTrailer.ReplaceAll(text, nil), []byte(Placeholder))
	}
	documents, err := split(text)
	if err != nil {
		return encrypted.ReplaceAll(text, []byte(Placeholder))
	}
	marshal := yaml.Marshal
	if filepath.Ext(file) == ".json" {
		marshal = json.Marshal
	}
	var parts [][]byte
	for _, document := range documents {
		if tree, isMap := document.(map[string]any); isMap {
			delete(tree, "sops")
			// Nothing can be told of an object whose very kind is encrypted.
			if kind, _ := tree["kind"].(string); encrypted.MatchString(kind) && tree["apiVersion"] != nil {
				continue
			}
			if data, _ := tree["data"].(map[string]any); tree["kind"] == "Secret" {
				for key, value := range data {
					if text, _ := value.(string); encrypted.MatchString(text) {
						data[key] = base64.StdEncoding.EncodeToString([]byte(Placeholder))
					}
				}
			}
		}
		part, _ := marshal(masked(document)) // it was JSON a moment ago
		parts = append(parts, part)
	}
	return bytes.Join(parts, []byte("---\n"))
}

// masked keeps each value's type, which SOPS records, so that a chart's schema still accepts it.
func masked(value any) any {
	switch value := value.(type) {
	case string:
		switch match := encrypted.FindStringSubmatch(value); {
		case match == nil || match[0] != strings.TrimSpace(value):
			return encrypted.ReplaceAllString(value, Placeholder)
		case match[1] == "int" || match[1] == "float":
			return 1
		case match[1] == "bool":
			return false
		}
		return Placeholder
	case []any:
		items := []any{}
		for _, item := range value {
			// SOPS writes a comment in a list as an item.
			if text, _ := item.(string); !strings.HasSuffix(text, ",type:comment]") {
				items = append(items, masked(item))
			}
		}
		return items
	case map[string]any:
		for key, item := range value {
			value[key] = masked(item)
		}
	}
	return value
}
