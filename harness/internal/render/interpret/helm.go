package interpret

import (
	"fmt"
	"maps"
	"reflect"
	"sync"
	"text/template"
	_ "unsafe" // for go:linkname

	"helm.sh/helm/v3/pkg/chartutil"
	_ "helm.sh/helm/v3/pkg/engine" // holds helm3Functions
	"helm.sh/helm/v4/pkg/chart/common"
	_ "helm.sh/helm/v4/pkg/engine" // holds helm4Functions
)

// Helm exports neither table. Linking to them runs Helm's own toYaml and the rest, where a copy could drift from them.
// If a later Helm renames one, the program does not link.

//go:linkname helm3Functions helm.sh/helm/v3/pkg/engine.funcMap
func helm3Functions() template.FuncMap

//go:linkname helm4Functions helm.sh/helm/v4/pkg/engine.funcMap
func helm4Functions() template.FuncMap

// helmFunctions is by major version.
var helmFunctions = sync.OnceValue(func() map[int]map[string]any {
	return map[int]map[string]any{3: helm3Functions(), 4: helm4Functions()}
})

// printers are the functions of text/template that it exports. The interpreter has the others, but for call.
var printers = map[string]any{
	"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
}

var builtInNames = func() map[string]any {
	names := maps.Clone(printers)
	for _, name := range []string{"and", "or", "not", "len", "index", "call", "eq", "ne", "lt", "le", "gt", "ge"} {
		names[name] = true
	}
	return names
}()

// library has what templates can call in either Helm. Helm 4 has only added to Helm 3's functions.
var library = sync.OnceValue(func() map[string]reflect.Value {
	all := map[string]reflect.Value{}
	offline := map[string]any{"getHostByName": func(string) string { return "" }}
	for _, functions := range []map[string]any{printers, helmFunctions()[4], helmFunctions()[3], rememberingYAML(helmFunctions()[3]), offline} {
		for name, function := range functions {
			all[name] = reflect.ValueOf(function)
		}
	}
	return all
})

// AsMap gives a plain map, or one of Helm's type for values, as a plain one.
func AsMap(value any) (map[string]any, bool) {
	switch value := value.(type) {
	case map[string]any:
		return value, true
	case chartutil.Values:
		return value, true
	case common.Values:
		return value, true
	}
	return nil, false
}

// valuesMethods hide the keys of their names in a map of Helm's type.
var valuesMethods = func() map[string]bool {
	names := map[string]bool{}
	for _, values := range []reflect.Type{reflect.TypeFor[chartutil.Values](), reflect.TypeFor[common.Values]()} {
		for method := range values.Methods() {
			names[method.Name] = true
		}
	}
	return names
}()
