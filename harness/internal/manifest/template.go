package manifest

import (
	"maps"
	"strings"
)

// Under gives the fields whose paths have a prefix, without it.
func (f Fields) Under(prefix string) map[string]string {
	under := map[string]string{}
	for path, value := range f {
		if rest, found := strings.CutPrefix(path, prefix); found {
			under[rest] = value
		}
	}
	return under
}

// HasPodsOf reports whether two forms of an object have one pod template.
func (o Object) HasPodsOf(other Object) bool {
	return maps.Equal(o.Fields.Under(o.TemplateField("")), other.Fields.Under(other.TemplateField("")))
}
