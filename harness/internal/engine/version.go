package engine

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// ModuleVersion is the version of a module that is linked into this program. Function is any function of that module.
func ModuleVersion[F any](module string, function F) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version
			}
		}
	}
	// A test binary lists no dependencies, but the paths of its source files hold their versions.
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	if _, rest, found := strings.Cut(file, module+"@"); found {
		version, _, _ := strings.Cut(rest, "/")
		return version
	}
	return "unknown"
}
