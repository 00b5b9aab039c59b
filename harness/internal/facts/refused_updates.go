package facts

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// RefusedUpdate is one thing that the API server holds against an update, and not against creating the same object.
type RefusedUpdate struct {
	apiserver.Refusal
	// Immutable marks a field that may not change.
	Immutable bool
	// Changes are those at fault, and there is at least one. A conflict's has only its path.
	Changes []FieldChange
	// Controller is set if the cluster itself has written one of those fields.
	Controller *ControllerWrite
	// Unsure marks one that takes such a write, where only a cluster can tell whether that has come.
	Unsure bool
}

// Refusals is the API server's answer to a foreseen update. It is empty for a change that was observed.
func (c *Change) Refusals() []RefusedUpdate {
	if c.refusals == nil {
		return nil
	}
	return c.refusals()
}

// ReplacesWhole reports whether a foreseen update would send the object whole, and so clear what others have added to it.
func (c *Change) ReplacesWhole() bool { return c.foreseen.methodFor(c.New) == apiserver.Whole }

func (c *Change) foreseeRefusals() (found []RefusedUpdate) {
	if c.New.Body == nil || !c.foreseen.overwrites(c.New) {
		return nil
	}
	ws := c.foreseen.writesOf(c.New)
	if len(ws) == 1 || !c.ReplacesWhole() && ws.changesOnly(func(path string) bool { return isFreeMetadata(c.New, path) }) && ws.hasOneWriter() {
		return nil
	}
	r, earlier := ws.replay(), ws[len(ws)-2]
	sure := r
	sure.guesses = false
	for _, refusal := range r.refusals() {
		u := RefusedUpdate{Refusal: refusal, Immutable: isImmutable(refusal), Changes: r.changesBehind(refusal)}
		u.Changes = c.worthTelling(u.Changes)
		if w, isBehind := controllerBehind(earlier.step.controllerWrites(earlier.object, c.New), PathsOf(u.Changes)...); isBehind {
			u.Controller = &w
			u.Changes = lists.Map(u.Changes, w.withoutValue)
		}
		u.Unsure = !slices.ContainsFunc(sure.refusals(), func(other apiserver.Refusal) bool { return other.Field == refusal.Field })
		if len(u.Changes) > 0 {
			found = append(found, u)
		}
	}
	// To win a conflict would not help with a field that may not change.
	return lists.Filter(found, func(u RefusedUpdate) bool {
		return u.Reason != apiserver.Conflict || !slices.ContainsFunc(found, func(other RefusedUpdate) bool {
			return other.Immutable && manifest.IsWithin(other.Changes[0].Path, u.Changes[0].Path)
		})
	})
}

// allocated matches the paths of the values that the server draws. Ours only stand for the cluster's.
var allocated = lazily(`\.(?:clusterIPs?|nodePort|healthCheckNodePort)$|controller-uid$`)

// worthTelling leaves out the changes that the engine would not make, and those that only a replace makes if the chart has others.
func (c *Change) worthTelling(changes []FieldChange) []FieldChange {
	changes = lists.Filter(changes, func(change FieldChange) bool { return len(c.withoutKept([]string{change.Path})) > 0 })
	if c.ReplacesWhole() {
		changed := c.Changed()
		if own := lists.Filter(changes, func(change FieldChange) bool { return slices.Contains(changed, change.Path) }); len(own) > 0 {
			changes = own
		}
	}
	return lists.Map(changes, func(change FieldChange) FieldChange {
		if allocated().MatchString(change.Path) && c.Old.Fields[change.Path] == "" {
			change.Old = ""
		}
		return change
	})
}

// withoutValue drops the value that stands for the controller's.
func (w ControllerWrite) withoutValue(change FieldChange) FieldChange {
	if manifest.IsWithin(change.Path, w.Field) {
		return FieldChange{Path: change.Path}
	}
	return change
}

// refusals lists the last write's conflicts, and what would stand against it without them. It leaves out what a create meets too.
func (r replay) refusals() []apiserver.Refusal {
	last := len(r.writes) - 1
	server, state, w := r.last().step.Server(), r.before(last), r.request(last)
	if state.Stored == nil {
		return nil
	}
	found := server.After(state, w).Refusals
	if len(found) == 0 {
		return nil
	}
	if found[0].Reason == apiserver.Conflict {
		w.Force = true
		found = slices.Concat(found, server.After(state, w).Refusals)
	}
	ofCreate := server.After(apiserver.Absent(r.last().object), w).Refusals
	return lists.Filter(found, func(refusal apiserver.Refusal) bool {
		// A merge may move the entries of a list, so their paths are not compared.
		return !slices.ContainsFunc(ofCreate, func(other apiserver.Refusal) bool {
			return other.Reason != apiserver.Invalid || other.Type == refusal.Type && other.Detail == refusal.Detail
		})
	})
}

func (r replay) changesBehind(refusal apiserver.Refusal) []FieldChange {
	s, last := r.last(), len(r.writes)-1
	if refusal.Reason == apiserver.Invalid {
		if changes := s.step.Server().Blame(r.before(last).Stored, r.request(last), refusal); len(changes) > 0 {
			return shownChanges(s.object, changes)
		}
	}
	return []FieldChange{{Path: apiserver.PathIn(s.object, refusal.Field)}}
}

func isImmutable(refusal apiserver.Refusal) bool {
	return refusal.Reason == apiserver.Invalid && refusedChange().MatchString(refusal.Type.String()+": "+refusal.Detail)
}

// ChangesBehind narrows the field that a real API server has refused in an update, often just "spec", to the changes at fault.
// It compares with the live object, since the previous manifest may have been refused too.
func (e Step) ChangesBehind(err FieldError) []FieldChange {
	c, server := e.Changes().Of(err.Object), e.Server()
	stored := e.Stored[err.Object]
	if stored == nil && c.Old.Body != nil {
		stored = server.Created(c.Old).Stored
	}
	// The engine's method is not on record. The first that meets the same refusal will do.
	for _, method := range []apiserver.Method{apiserver.ThreeWay, apiserver.ServerSide, apiserver.Whole} {
		if stored == nil || c.New.Body == nil {
			break
		}
		w := apiserver.Write{Body: c.New.Body, Namespace: stored.GetNamespace(), Method: method, Original: c.Old.Body, Manager: "engine", Force: true}
		var changes []apiserver.FieldChange
		for _, refusal := range server.Write(stored, w).Refusals {
			if refusal.Reason == apiserver.Invalid && manifest.IsWithin(refusal.Field, err.Field) && isImmutable(refusal) == (err.Immutable != "") {
				changes = append(changes, server.Blame(stored, w, refusal)...)
			}
		}
		if len(changes) > 0 {
			return shownChanges(c.New, lists.Unique(changes))
		}
	}
	// Only the real server knows this rule, as for a custom resource whose CRD is not the release's.
	field, paths := apiserver.PathIn(c.New, err.Field), e.Drifted[err.Object]
	if len(paths) == 0 && c.Old.Ref != "" {
		paths = c.Old.Fields.Differences(c.New.Fields)
	}
	var changes []apiserver.FieldChange
	for _, path := range lists.Filter(paths, func(path string) bool { return manifest.IsWithin(path, field) }) {
		changes = append(changes, apiserver.FieldChange{Path: path, Old: c.Old.Fields[path], New: c.New.Fields[path]})
	}
	return shownChanges(c.New, changes)
}

// FieldChange is a change to one field.
type FieldChange struct {
	Path string
	// Old and New are empty where the field is absent. Both are empty if either is long, or may be a credential.
	Old, New string
}

// Quoted gives a value of a change as a message has it. A text is in quotes, where redaction looks for one.
func Quoted(value string) string {
	switch {
	case value == "":
		return "unset"
	case value == `""`, value == "{}", strings.HasPrefix(value, "["):
		return value
	}
	return `"` + value + `"`
}

// PathsOf lists the paths of changes.
func PathsOf(changes []FieldChange) []string {
	return lists.Map(changes, func(change FieldChange) string { return change.Path })
}

var (
	// freeFormPath matches the paths at which a chart may write anything, so that no name need tell a credential.
	freeFormPath = lazily(`^(?:data|binaryData|parameters)\.|\]\.value$|\.(?:args|command)$|(?:annotations|[aA]ttributes|options)\.`)
	// plainValue matches a short word, a small number or an empty value. If such a one is a credential, it has a name by which redaction knows it.
	plainValue = lazily(`^(?:[a-z]{0,7}|\d{1,5}|""|\{}|\[])$`)
)

// shownChanges keeps the values that a report may show. It leaves out the name of a list's entry, which the paths of its other fields hold.
func shownChanges(o manifest.Object, changes []apiserver.FieldChange) (shown []FieldChange) {
	const longest = 80
	for _, change := range changes {
		entry, isName := strings.CutSuffix(change.Path, "].name")
		isBeside := func(other apiserver.FieldChange) bool {
			return other != change && manifest.IsWithin(other.Path, entry+"]")
		}
		if isName && slices.ContainsFunc(changes, isBeside) {
			continue
		}
		isHidden := func(value string) bool {
			return len(value) > longest || strings.ContainsAny(value, "\n\\") || freeFormPath().MatchString(change.Path) && !plainValue().MatchString(value)
		}
		isSecret := o.Ref.Kind() == "Secret" && strings.HasPrefix(change.Path, "data")
		if isSecret || change.Old == change.New || isHidden(change.Old) || isHidden(change.New) || slices.Contains(o.Random, change.Path) {
			change.Old, change.New = "", ""
		}
		shown = append(shown, FieldChange(change))
	}
	return shown
}
