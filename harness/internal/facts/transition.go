package facts

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Transition is how a foreseen update changes the stored object. Its values may be a Secret's.
type Transition struct {
	// Fields are the changes that mean something, and Labels those that only tell a version.
	Fields, Labels []apiserver.FieldChange
	// IsReordered marks one that puts a list in another order, where the order means nothing.
	IsReordered bool
	// ChangesPods marks any change to the pod template. Kubernetes replaces the pods for a label or an order too.
	ChangesPods bool
	// Edits are the fields that somebody has set in a live object, and that the chart did not change.
	Edits []LiveEdit
}

// LiveEdit is a field that was set by hand. Old is its live value, and New the one after the step.
type LiveEdit struct {
	apiserver.FieldChange
	// Manager is empty for a field that was removed.
	Manager string
}

// Transition is empty unless the step would send the object again.
func (c *Change) Transition() (t Transition) {
	live := c.foreseen.Stored[c.Ref]
	if !c.IsSentAgain() || !c.foreseen.overwrites(c.New) || live == nil && c.Old.Digest() == c.New.Digest() && len(c.New.Random) == 0 {
		return t
	}
	before, after := c.states()
	old, next := inOrder(c.New, before.Object), inOrder(c.New, after.Object)
	changes := slices.Concat(apiserver.ChangesBetween(old, next), orderChanges("spec", old["spec"], next["spec"]))
	changes = lists.Filter(changes, func(change apiserver.FieldChange) bool {
		isDrawn := allocated().MatchString(change.Path) && c.Old.Fields[change.Path] == c.New.Fields[change.Path]
		return !isDrawn && !bookkeeping().MatchString(change.Path) && len(c.withoutKept([]string{change.Path})) > 0
	})
	for i, change := range changes {
		// What the API server would have drawn is only a stand-in here.
		if live == nil && allocated().MatchString(change.Path) {
			changes[i].Old, changes[i].New = c.Old.Fields[change.Path], c.New.Fields[change.Path]
		}
	}
	for _, path := range c.Redrawn("") {
		if !slices.ContainsFunc(changes, func(change apiserver.FieldChange) bool { return change.Path == path }) {
			changes = append(changes, apiserver.FieldChange{Path: path})
		}
	}
	inPods := func(change apiserver.FieldChange) bool { return strings.HasPrefix(change.Path, PodTemplate) }
	t.IsReordered = isReordered(before.Object["spec"], after.Object["spec"], old["spec"], next["spec"]) ||
		isReordered(before.Object["rules"], after.Object["rules"], old["rules"], next["rules"])
	t.ChangesPods = slices.ContainsFunc(changes, inPods) || isReordered(podsOf(before.Object), podsOf(after.Object), podsOf(old), podsOf(next))
	if live != nil {
		t.Edits, changes = c.liveEdits(live, changes)
	}
	for _, change := range changes {
		if versionLabel().MatchString(change.Path) {
			t.Labels = append(t.Labels, change)
		} else {
			t.Fields = append(t.Fields, change)
		}
	}
	return t
}

var (
	// bookkeeping matches what an engine or a controller notes in an object for itself.
	bookkeeping = lazily(`^metadata\.(?:annotations\.(?:meta\.helm\.sh/|deployment\.kubernetes\.io/revision$|deprecated\.daemonset\.template\.generation$)|` +
		`labels\.app\.kubernetes\.io/managed-by$)|^metadata\.(?:labels|annotations)$`)
	versionLabel = lazily(`metadata\.labels\.(?:helm\.sh/chart|chart|app\.kubernetes\.io/version)$`)
)

// states gives the object as it is stored before and after the write. Where the API server would store nothing, it gives what is sent.
func (c *Change) states() (before, after *unstructured.Unstructured) {
	r := c.foreseen.writesOf(c.New).replay()
	r.guesses = false
	last := len(r.writes) - 1
	stored, w, server := r.before(last), r.request(last), c.foreseen.Server()
	w.Force = true
	if before, after = stored.Stored, server.After(stored, w).Stored; before != nil && after != nil {
		return before, after
	}
	if before, after = server.Created(c.Old).Stored, server.Created(c.New).Stored; before != nil && after != nil {
		return before, after
	}
	return c.Old.Body, c.New.Body
}

func podsOf(object map[string]any) any {
	template, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "template") // it is nil on an error
	return template
}

// isReordered takes two trees, and the same two in order.
func isReordered(before, after, old, next any) bool {
	return reflect.DeepEqual(old, next) && !reflect.DeepEqual(before, after)
}

// unordered are the lists of built-in kinds whose order means nothing.
var unordered = strings.Fields(`accessModes add apiGroups drop egress from hosts imagePullSecrets ingress matchExpressions nonResourceURLs
	policyTypes ports resourceNames resources subjects to tolerations topologySpreadConstraints values verbs volumeMounts volumes`)

// inOrder is a copy of an object's content with those lists sorted.
func inOrder(o manifest.Object, content map[string]any) map[string]any {
	if IsCustom(o) || o.IsCRD() {
		return content
	}
	var sorted func(key string, value any) any
	sorted = func(key string, value any) any {
		switch value := value.(type) {
		case map[string]any:
			entries := make(map[string]any, len(value))
			for key, child := range value {
				entries[key] = sorted(key, child)
			}
			return entries
		case []any:
			items := lists.Map(value, func(item any) any { return sorted("", item) })
			isOfRole := key == "rules" && strings.HasSuffix(o.Ref.Kind(), "Role")
			// A variable may use one before it.
			if slices.Contains(unordered, key) || isOfRole || key == "env" && !strings.Contains(asText(items), "$(") {
				slices.SortStableFunc(items, func(a, b any) int {
					return cmp.Or(cmp.Compare(nameOf(a), nameOf(b)), cmp.Compare(asText(a), asText(b)))
				})
			}
			return items
		}
		return value
	}
	return sorted("", content).(map[string]any)
}

func nameOf(item any) string {
	entry, _ := item.(map[string]any)
	name, _ := entry["name"].(string)
	return name
}

func asText(value any) string {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}

// orderChanges finds the lists whose named entries change places, which the paths of their fields do not show.
func orderChanges(path string, old, next any) (changes []apiserver.FieldChange) {
	switch old := old.(type) {
	case map[string]any:
		entries, _ := next.(map[string]any)
		for key, child := range old {
			changes = append(changes, orderChanges(path+"."+key, child, entries[key])...)
		}
		slices.SortFunc(changes, func(a, b apiserver.FieldChange) int { return cmp.Compare(a.Path, b.Path) })
	case []any:
		items, _ := next.([]any)
		had, has := lists.Map(old, nameOf), lists.Map(items, nameOf)
		if before, after := lists.Common(had, has), lists.Common(has, had); !slices.Equal(before, after) && !slices.Contains(had, "") {
			changes = append(changes, apiserver.FieldChange{Path: path, Old: strings.Join(had, ", "), New: strings.Join(has, ", ")})
		}
		for i, name := range had {
			if at := slices.Index(has, name); name != "" && at >= 0 {
				changes = append(changes, orderChanges(path+"["+name+"]", old[i], items[at])...)
			}
		}
	}
	return changes
}
