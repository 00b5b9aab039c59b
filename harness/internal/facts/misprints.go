package facts

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Misprint is a field that holds Go's notation for a value, where a template should have written the value itself.
type Misprint struct {
	Field string
	Kind  MisprintKind
}

// MisprintKind is what the template printed.
type MisprintKind int

// The kinds, in the order of the groups of misprint.
const (
	PrintedNil MisprintKind = iota
	PrintedMap
	PrintedBadVerb
	PrintedExponent
	PrintedNoPort
)

// The group for a bad verb comes first in the text of %!s(<nil>), and so wins. A map needs a key, which Go's map[string]int lacks.
// A number counts as a setting's value, and not in a query, whose author may write it so.
var misprint = lazily(`(<nil>)|(?:^|[^\w.$])(map\[(?:[\w./-]+:|\](?:$|[^\w])))|(%!\w?\()|` +
	`(?:^\s*(?:[\w.-]+\s+)?|\w[=:]\s*)"?(\d(?:\.\d+)?e\+(?:0[6-9]|1\d))(?:$|["\s,;])|\w://[\w.-]+(:)(?:\s*$|/)`)

// Misprints lists those of an object, by path. Callers share them, and must not change them.
func Misprints(o manifest.Object) []Misprint { return manifest.Once(o, misprints) }

func misprints(o manifest.Object) (found []Misprint) {
	if IsCRD(o.Ref) { // its descriptions quote Go
		return nil
	}
	for path, text := range o.Fields {
		if o.Ref.Kind() == "Secret" && strings.HasPrefix(path, "data.") {
			decoded, _ := base64.StdEncoding.DecodeString(text) // the API server refuses what is not base64
			text = string(decoded)
		}
		// Readers of YAML take such a number for a whole one.
		isYAML := strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".yml")
		if kind, has := misprintIn(text); has && (kind != PrintedExponent || !isYAML) {
			found = append(found, Misprint{path, kind})
		}
	}
	slices.SortFunc(found, func(a, b Misprint) int { return strings.Compare(a.Field, b.Field) })
	return found
}

func misprintIn(text string) (MisprintKind, bool) {
	for line := range strings.Lines(text) {
		if !mayMisprint(line) {
			continue
		}
		groups := misprint().FindStringSubmatch(line)
		// A line that compares with the notation, or that is itself a template, means it.
		if groups != nil && !strings.Contains(line, "{{") && !strings.Contains(line, "= \""+groups[1]+"\" ]") {
			return MisprintKind(slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })), true
		}
	}
	return 0, false
}

// mayMisprint is far quicker than the expression, and rules out nearly every line.
func mayMisprint(line string) bool {
	_, address, isURL := strings.Cut(line, "://")
	return isURL && strings.Contains(address, ":") ||
		slices.ContainsFunc([]string{"<nil>", "map[", "%!", "e+"}, func(mark string) bool { return strings.Contains(line, mark) })
}
