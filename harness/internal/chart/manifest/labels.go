package manifest

import (
	"maps"
	"regexp"
	"slices"
)

// Label is a label that an object, or one of its templates or selectors, sets.
type Label struct{ Path, Key, Value string }

var labelPath = regexp.MustCompile(`^(?:(?:.*\.)?(?:metadata\.labels|matchLabels|nodeSelector)|spec\.selector)\.(.+)$`)

// Labels lists them by path.
func (f Fields) Labels() []Label {
	var found []Label
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if match := labelPath.FindStringSubmatch(path); match != nil {
			found = append(found, Label{Path: path, Key: match[1], Value: f[path]})
		}
	}
	return found
}
