package samples

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

func TestExamplesInComments(t *testing.T) {
	for name, c := range map[string]struct{ file, path, want string }{
		"inside a map":           {"a: {}\n  # We advise no default.\n  # limits:\n  #   cpu: 1\n  # b: c\n", "a", `{"b":"c","limits":{"cpu":1}}`},
		"beside a list":          {"a: []\n# - name: x\n#   port: 1\n# - name: z\nb: []\n", "a", `[{"name":"x","port":1},{"name":"z"}]`},
		"not the next list's":    {"a: []\n# - x\nb: []\n", "b", `null`},
		"beside a map":           {"a: {}\n# b: c\n\nd: 1\n", "a", `{"b":"c"}`},
		"the key again, before":  {"b: []\n## @param a Some things\n## e.g:\n## a:\n##   - name: x\n##\na: []\n", "a", `[{"name":"x"}]`},
		"the key again, after":   {"a: []\n# a:\n# - x\n\nb: 1\n", "a", `["x"]`},
		"a list before":          {"b: []\n# -- Some things.\n# Example:\n#   - name: x\na: []\n", "a", `[{"name":"x"}]`},
		"under braces":           {"a:\n  {}\n  # b: c\n", "a", `{"b":"c"}`},
		"under null":             {"a:\n#  - x\nb: 1\n", "a", `["x"]`},
		"a key left out":         {"s:\n  type: x\n  ## ref: https://example.com\n  # read: 30000\nt: 1\n", "s.read", `30000`},
		"a key of the top":       {"s:\n  type: x\n\n# read: z\n", "read", `"z"`},
		"a part of an item":      {"a: []\n  # - name: x\n  # - port: 1\n", "a.*.port", `1`},
		"a block of text":        {"a: \"\"\n# a: |\n#   one two three\n#   four\n", "a", `"one two three\nfour\n"`},
		"a list of sentences":    {"# Modes:\n# - one is the first\n# - two is the second\na: []\n", "a", `null`},
		"a sentence":             {"# a: what it is for\na: \"\"\n", "a", `null`},
		"the next key's comment": {"a: {}\n# Some prose.\n# b: c\nd: 1\n", "a", `null`},
		"a link":                 {"a: {}\n  # ref: https://example.com\n", "a", `null`},
	} {
		for _, file := range []string{c.file, "\ufeff" + strings.ReplaceAll(c.file, "\n", "\r\n")} {
			reader := comments{found: map[flow.Path]any{}, isRead: func(path flow.Path) bool { return strings.HasSuffix(string(path), "read") }}
			reader.read([]byte(file), "")
			if got, _ := json.Marshal(reader.found[flow.Path(c.path)]); string(got) != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		}
	}
}
