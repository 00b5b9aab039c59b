package render

import (
	"maps"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// topScope is what Helm's engine is given. The values must be a copy, since templates can change them.
func (r Renderer) topScope(values map[string]any) (map[string]any, error) {
	capabilitiesOf := capabilitiesHelm3
	if r.Helm4 {
		capabilitiesOf = capabilitiesHelm4
	}
	capabilities, err := capabilitiesOf(r.Cluster)
	release := map[string]any{
		"Name": r.Name, "Namespace": r.Namespace, "Service": "Helm",
		"Revision": r.Revision, "IsInstall": r.Revision == 1, "IsUpgrade": r.Revision > 1,
	}
	return map[string]any{"Capabilities": capabilities, "Release": release, "Values": r.asValues(values)}, err
}

// asValues gives a map the type that the release's Helm has for values and scopes. Templates can see that.
func (r Renderer) asValues(entries map[string]any) any {
	if r.Helm4 {
		return common.Values(entries)
	}
	return chartutil.Values(entries)
}

// helmsScope is the one that Helm's engine makes for the chart. Only it can make .Chart and .Files.
func (r Renderer) helmsScope(l *layout) (map[string]any, error) {
	return l.scopes.Get(r.Chart.Version, func() (map[string]any, error) {
		const name = "templates/seatrial.scope"
		r.added, r.Cluster.Interrupt = []string{name}, nil
		client := r.Cluster.lookups(chance{})
		_, err := r.execute(func(file string, _ []byte) ([]byte, bool) {
			return []byte("{{" + method("Keep", noPlace) + " $}}"), file == l.name+"/"+name
		}, client)
		if err != nil {
			return nil, err
		}
		scope, _ := interpret.AsMap(client.probe.scope)
		return scope, nil
	})
}

// addScopes makes one for a chart and for each of its subcharts, by their paths. They are like Helm's own, with what top has.
func (r Renderer) addScopes(scopes map[string]map[string]any, at string, helms, top map[string]any) map[string]any {
	scope, subcharts := maps.Clone(top), map[string]any{}
	scope["Chart"], scope["Files"], scope["Subcharts"] = copyValue(helms["Chart"]), copyFiles(helms["Files"]), subcharts
	values, _ := interpret.AsMap(top["Values"])
	for name, helms := range helms["Subcharts"].(map[string]any) {
		own, err := chartutil.Values(values).Table(name)
		if err != nil {
			own = map[string]any{}
		}
		below := maps.Clone(top)
		below["Values"] = r.asValues(own)
		subcharts[name] = r.addScopes(scopes, at+"/charts/"+name, helms.(map[string]any), below)
	}
	scopes[at] = scope
	return scope
}

// copyFiles keeps the type of .Files, which Helm does not export. A merge of two scopes writes to it.
func copyFiles(files any) any {
	original := reflect.ValueOf(files)
	plain := original.Convert(reflect.TypeFor[map[string][]byte]()).Interface().(map[string][]byte)
	return reflect.ValueOf(maps.Clone(plain)).Convert(original.Type()).Interface()
}

func copyEach[T any](items []*T) []*T {
	copied := slices.Clone(items)
	for i, item := range copied {
		if item != nil {
			copied[i] = new(*item)
		}
	}
	return copied
}

func isOneMap(a, b map[string]any) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

// withSharedGlobals gives a copy of values what Helm's have: a subchart's globals hold some of its parent's own maps and lists,
// so that what one chart's template writes there, the other's reads.
func withSharedGlobals(copied, original map[string]any) map[string]any {
	if _, hasGlobals := original[chartutil.GlobalKey]; !hasGlobals {
		return copied
	}
	for key, value := range original {
		if below, _ := value.(map[string]any); below[chartutil.GlobalKey] != nil {
			subchart := copied[key].(map[string]any)
			share(subchart, below, copied, original, chartutil.GlobalKey)
			withSharedGlobals(subchart, below)
		}
	}
	return copied
}

// share makes two copies hold one value at or below a key, wherever their originals do.
func share(copied, original, parentsCopy, parents map[string]any, key string) {
	own, isMap := original[key].(map[string]any)
	theirs, isMapToo := parents[key].(map[string]any)
	list, _ := original[key].([]any)
	theirList, _ := parents[key].([]any)
	switch {
	case isMap && isMapToo && isOneMap(own, theirs), len(list) > 0 && len(theirList) > 0 && &list[0] == &theirList[0]:
		copied[key] = parentsCopy[key]
	case isMap && isMapToo:
		for inner := range own {
			share(copied[key].(map[string]any), own, parentsCopy[key].(map[string]any), theirs, inner)
		}
	}
}

// recopy turns a copy of one tree into a copy of another. It spares the maps that the two share.
func recopy(copied, was, now map[string]any) map[string]any {
	if copied == nil || was == nil || now == nil {
		return copyTree(now)
	}
	if isOneMap(was, now) {
		return copied
	}
	result := make(map[string]any, len(now))
	for key, value := range now {
		if entries, isMap := value.(map[string]any); isMap {
			earlier, _ := was[key].(map[string]any)
			earlierCopy, _ := copied[key].(map[string]any)
			result[key] = recopy(earlierCopy, earlier, entries)
		} else {
			result[key] = copyValue(value)
		}
	}
	return result
}

// isSame spares reflection for mappings and lists, where it is slow.
func isSame(given, now any) bool {
	switch given := given.(type) {
	case map[string]any:
		now, isMapping := now.(map[string]any)
		return isMapping && (isOneMap(given, now) || maps.EqualFunc(given, now, isSame))
	case []any:
		now, isList := now.([]any)
		return isList && slices.EqualFunc(given, now, isSame)
	}
	return reflect.DeepEqual(given, now)
}

// copyTree is needed because templates can change the values. It keeps each type, since they can see that too.
func copyTree(tree map[string]any) map[string]any {
	copied := maps.Clone(tree)
	for key, value := range tree {
		copied[key] = copyValue(value)
	}
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyTree(value)
	case chartutil.Values:
		return chartutil.Values(copyTree(value))
	case common.Values:
		return common.Values(copyTree(value))
	case []any:
		return lists.Map(value, copyValue)
	}
	return value
}
