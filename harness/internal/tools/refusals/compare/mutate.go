package compare

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// usage holds the values that the samples give each field, by the role of its mapping.
type usage map[string]map[string][]any

func usageOf(samples []sample) usage {
	u := usage{}
	for _, s := range samples {
		for _, p := range placesOf(s.body) {
			for key, value := range p.mapping() {
				if u[p.role()] == nil {
					u[p.role()] = map[string][]any{}
				}
				u[p.role()][key] = append(u[p.role()][key], value)
			}
		}
	}
	return u
}

// mutator makes the mistakes of a wrong template.
type mutator struct {
	random *rand.Rand
	usage  usage
}

// mistake changes a place and says how. Where it does not fit, it changes nothing and says nothing.
type mistake func(mutator, *place) (how string)

// mistakes has the change of a value twice, since that has the most forms.
var mistakes = []mistake{
	mutator.drop, mutator.empty, mutator.null, mutator.retype, mutator.move,
	mutator.repeat, mutator.combine, mutator.add, mutator.change, mutator.change,
}

// mutate makes one mistake in a body, or sometimes two. It leaves the fields that address the request as they are.
func (m mutator) mutate(body *unstructured.Unstructured, address ...string) string {
	how := m.mutateOnce(body, address)
	if m.random.IntN(5) == 0 {
		how += ", " + m.mutateOnce(body, address)
	}
	return how
}

func (m mutator) mutateOnce(body *unstructured.Unstructured, address []string) string {
	places := placesOf(body)
	for range 20 {
		commit := pick(m.random, mistakes)
		for range 20 {
			p := pick(m.random, places[1:])
			if slices.Contains(address, p.String()) {
				continue
			}
			if how := commit(m, p); how != "" {
				return p.String() + " " + how
			}
		}
	}
	// The body holds nothing but its address.
	return ".spec " + put(&place{parent: places[0], key: "spec"}, "map[]")
}

func (mutator) drop(p *place) string {
	p.remove()
	return "dropped"
}

func (mutator) null(p *place) string { return put(p, nil) }

func (mutator) empty(p *place) string {
	switch p.value.(type) {
	case map[string]any:
		return put(p, map[string]any{})
	case []any:
		return put(p, []any{})
	}
	return put(p, "")
}

// retype adds or forgets quotes or a dash.
func (m mutator) retype(p *place) string {
	switch value := p.value.(type) {
	case string:
		return put(p, pick(m.random, []any{int64(8080), 1.5, true, []any{value}}))
	case []any:
		if len(value) > 0 {
			return put(p, value[0])
		}
		return put(p, map[string]any{})
	case map[string]any:
		return put(p, pick(m.random, []any{"map[]", []any{value}}))
	}
	return put(p, fmt.Sprint(p.value))
}

// move indents a field too little or too much.
func (m mutator) move(p *place) string {
	if p.isEntry() {
		return ""
	}
	targets := map[string]map[string]any{}
	for key, value := range p.parent.mapping() {
		if sibling, isMapping := value.(map[string]any); isMapping && key != p.key {
			targets["into "+key] = sibling
		}
	}
	for outer := p.parent.parent; outer != nil && targets["out"] == nil; outer = outer.parent {
		targets["out"] = outer.mapping()
	}
	if len(targets) == 0 {
		return ""
	}
	where := pick(m.random, sortedKeys(targets))
	if _, taken := targets[where][p.key]; taken || p.key == "namespace" {
		return ""
	}
	p.remove()
	targets[where][p.key] = p.value
	return "moved " + where
}

func (mutator) repeat(p *place) string {
	if !p.isEntry() {
		return ""
	}
	p.parent.set(append(p.parent.value.([]any), runtime.DeepCopyJSONValue(p.value)))
	return "repeated"
}

// combine gives a mapping a field that another in its role has, such as a second handler for a probe.
func (m mutator) combine(p *place) string {
	used := m.usage[p.role()]
	return m.extend(p, sortedKeys(used), func(key string) any { return pick(m.random, used[key]) })
}

// add gives a mapping any field of its Go type, which is that of the newest Kubernetes.
func (m mutator) add(p *place) string {
	if !p.isStruct() || p.key == "metadata" {
		return ""
	}
	return m.extend(p, fieldsOf(p.goType), func(key string) any { return m.invent(typeIn(p.goType, key)) })
}

func (m mutator) extend(p *place, keys []string, valueOf func(key string) any) string {
	keys = lists.Filter(keys, func(key string) bool { return p.mapping()[key] == nil })
	if p.mapping() == nil || len(keys) == 0 {
		return ""
	}
	key := pick(m.random, keys)
	return "given " + key + " " + put(&place{parent: p, key: key}, valueOf(key))
}

// change takes a value from another sample, or one at the edge of what is valid.
func (m mutator) change(p *place) string {
	if used := m.usage[p.parent.role()][p.key]; !p.isEntry() && len(used) > 1 && m.random.IntN(3) == 0 {
		return put(p, pick(m.random, used))
	}
	switch value := p.value.(type) {
	case string:
		return put(p, pick(m.random, slices.Concat(oddTexts, []string{strings.ToLower(value), strings.ToUpper(value), value + "2", value + " "})))
	case int64:
		return put(p, pick(m.random, slices.Concat(oddNumbers, []int64{value + 1, value - 1})))
	case bool:
		return put(p, !value)
	}
	return ""
}

var (
	oddTexts = []string{
		"other", "Not_Valid!", "a.b", "a b", "1st", "_a", "-a", "a/b", "/a", "../a", "*", "None", "true", "<no value>",
		"0", "80", "-1", "0%", "110%", "1Gi", "0.5m", "192.0.2.9", "192.0.02.9", "192.0.2.9/24", "2001:db8::9",
		strings.Repeat("a", 64), strings.Repeat("a", 254),
	}
	oddNumbers = []int64{-1, 0, 1, 2, 101, 65536, 1 << 31}
)

// invent gives a value of a type. A struct gets a few of its fields.
func (m mutator) invent(t reflect.Type) any {
	if decodesItself(t) {
		return pick(m.random, []any{"1", int64(1), "10%", "2024-01-02T03:04:05Z"})
	}
	switch t.Kind() {
	case reflect.Struct:
		fields := map[string]any{}
		for _, key := range fieldsOf(t) {
			if m.random.IntN(t.NumField()) < 2 {
				fields[key] = m.invent(typeIn(t, key))
				if used := m.usage[t.String()][key]; len(used) > 0 {
					fields[key] = pick(m.random, used)
				}
			}
		}
		return fields
	case reflect.Map:
		return map[string]any{"cpu": m.invent(typeIn(t, ""))}
	case reflect.Slice:
		return []any{m.invent(typeIn(t, ""))}
	case reflect.Bool:
		return m.random.IntN(2) == 0
	case reflect.String:
		return pick(m.random, []string{"other", pick(m.random, oddTexts)})
	}
	return pick(m.random, oddNumbers)
}

// fieldsOf gives the names in JSON of a struct's fields.
func fieldsOf(t reflect.Type) (names []string) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			names = append(names, fieldsOf(field.Type)...)
		case name != "" && name != "-":
			names = append(names, name)
		}
	}
	return names
}

// put says nothing if the place has that value already.
func put(p *place, value any) string {
	if reflect.DeepEqual(p.value, value) {
		return ""
	}
	p.set(runtime.DeepCopyJSONValue(value))
	text, _ := json.Marshal(value) // it has come from JSON
	return fmt.Sprintf("= %.200s", text)
}
