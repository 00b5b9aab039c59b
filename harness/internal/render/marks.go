package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// WithListOrders gives marked objects in which each list whose order is random has a field that holds it,
// since Fields go by the names of a list's entries. No cluster has that field, so they may only be compared with other renderings.
func WithListOrders(objects manifest.Manifest) manifest.Manifest {
	if !slices.ContainsFunc(objects, func(o manifest.Object) bool { return len(o.Random) > 0 }) {
		return objects
	}
	objects = slices.Clone(objects)
	for i, object := range objects {
		if len(object.Random) == 0 {
			continue
		}
		objects[i].Fields = maps.Clone(object.Fields)
		for path, names := range listOrders(object) {
			if slices.Contains(object.Random, path) {
				objects[i].Fields[path] = strings.Join(names, ",")
			}
		}
	}
	return objects
}

// markRandom has each object of a rendering say what a second rendering, and one of the next revision, have changed.
func markRandom(objects, again, next manifest.Manifest) manifest.Manifest {
	isAlike := func(a, b manifest.Object) bool { return a.Body == b.Body }
	if slices.EqualFunc(objects, again, isAlike) && slices.EqualFunc(objects, next, isAlike) {
		return objects
	}
	twins, successors := twinsOf(objects, again), twinsOf(objects, next)
	for i, object := range objects {
		if twins[i].Body != object.Body {
			objects[i].Random = slices.Concat(object.Fields.Differences(twins[i].Fields), reordered(object, twins[i]))
			slices.Sort(objects[i].Random)
		}
		objects[i].NamedByRevision = successors[i].Ref != "" && twins[i].Ref == object.Ref && successors[i].Ref != object.Ref
	}
	return objects
}

// twinsOf prefers an object of the same name to the one at the same place, since a template may write its objects in a map's order.
func twinsOf(objects, other manifest.Manifest) manifest.Manifest {
	type name struct{ template, namespace, ref string }
	nameOf := func(o manifest.Object) name { return name{o.Template, o.Body.GetNamespace(), string(o.Ref)} }
	if slices.EqualFunc(objects, other, func(a, b manifest.Object) bool { return a.Body == b.Body || nameOf(a) == nameOf(b) }) {
		return other
	}
	named := make(map[name]int, len(other))
	for i, object := range other {
		named[nameOf(object)] = i
	}
	twins := objects.Counterparts(other)
	for i, object := range objects {
		if at, found := named[nameOf(object)]; found && (twins[i].Body == nil || nameOf(twins[i]) != nameOf(object)) {
			twins[i] = other[at]
		}
	}
	return twins
}

// reordered lists the paths of the lists that have the same named entries in both objects, in another order.
func reordered(object, twin manifest.Object) (paths []string) {
	others := listOrders(twin)
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	for path, names := range listOrders(object) {
		if !slices.Equal(names, others[path]) && slices.Equal(sorted(names), sorted(others[path])) {
			paths = append(paths, path)
		}
	}
	return paths
}

// listOrders has the names of each list's entries, by the list's path as Fields writes it.
func listOrders(object manifest.Object) map[string][]string {
	orders := map[string][]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			for i, item := range value {
				entry, isObject := item.(map[string]any)
				if !isObject {
					return
				}
				name := manifest.EntryName(entry, i)
				orders[path] = append(orders[path], name)
				walk(path+"["+name+"]", entry)
			}
		}
	}
	if object.Body != nil {
		walk("spec", object.Body.Object["spec"])
	}
	return orders
}
