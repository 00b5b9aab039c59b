package consequences

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

func isImage(path string) bool { return strings.HasSuffix(path, ".image") }

// images has one change for each container of a new object.
func images(o manifest.Object) []result.FieldChange {
	if o.PodSpec() == nil {
		return nil
	}
	return lists.Map(o.Containers(), func(c manifest.Container) result.FieldChange {
		return result.FieldChange{Path: c.Field("image"), New: c.Image}
	})
}

// freeForm matches the paths at which a chart may write anything, so that no name need tell a credential.
var freeForm = regexp.MustCompile(`^(?:data|parameters)\.|\]\.value$|\.(?:args|command)$|(?:annotations|[aA]ttributes|options)\.|caBundle$`)

// shown gives changes as a plan has them.
func shown(o manifest.Object, changes []apiserver.FieldChange) (fields []result.FieldChange) {
	paths := map[string]bool{}
	for _, change := range changes {
		if at := strings.LastIndex(change.Path, "]."); at >= 0 && change.Path[at:] != "].name" {
			for ; at >= 0; at = strings.LastIndex(change.Path[:at], "].") {
				paths[change.Path[:at]+"].name"] = true
			}
		}
	}
	for _, change := range changes {
		// The paths of an entry's other fields hold its name.
		if paths[change.Path] {
			continue
		}
		field := result.FieldChange{Path: change.Path}
		field.Old, field.New = differingLines(asLines(change))
		isOpaque := func(value string) bool { return !strings.Contains(value, "\n") && redact.IsOpaque(value) }
		isData := strings.HasPrefix(change.Path, "binaryData.") || o.Ref.Kind() == "Secret" && strings.HasPrefix(change.Path, "data")
		if isData || slices.Contains(o.Random, change.Path) || freeForm.MatchString(change.Path) && (isOpaque(change.Old) || isOpaque(change.New)) {
			field = result.FieldChange{Path: change.Path, Hidden: true}
		}
		fields = append(fields, field)
	}
	isOther := func(field result.FieldChange) bool { return !isImage(field.Path) }
	return slices.Concat(lists.Filter(fields, func(field result.FieldChange) bool { return !isOther(field) }), lists.Filter(fields, isOther))
}

// condensed is brief about what would take dozens of changes: the descriptions in a CRD, and the rules of a role, which have no names.
func condensed(c *facts.Change, changes []apiserver.FieldChange) (_ []apiserver.FieldChange, note string) {
	isRole := c.Ref.Kind() == "Role" || c.Ref.Kind() == "ClusterRole"
	others := slices.DeleteFunc(slices.Clone(changes), func(change apiserver.FieldChange) bool {
		return isRole && strings.HasPrefix(change.Path, "rules[") || c.New.IsCRD() && strings.HasSuffix(change.Path, ".description")
	})
	switch count := len(changes) - len(others); {
	case count == 0:
	case !isRole:
		return others, fmt.Sprintf("Its schema changes in %s.", words.Plural(count, "description"))
	case ruleLines(c.Old) != ruleLines(c.New):
		return append(others, apiserver.FieldChange{Path: "rules", Old: ruleLines(c.Old), New: ruleLines(c.New)}), ""
	}
	return changes, ""
}

func ruleLines(o manifest.Object) string {
	role, _ := manifest.As[rbacv1.ClusterRole](o, "Role", "ClusterRole")
	listed := func(items ...[]string) string {
		return strings.Join(slices.Sorted(slices.Values(slices.Concat(items...))), ", ")
	}
	lines := lists.Map(role.Rules, func(rule rbacv1.PolicyRule) string {
		line := listed(rule.Verbs) + " on " + listed(rule.Resources, rule.NonResourceURLs)
		if len(rule.ResourceNames) > 0 {
			line += " named " + listed(rule.ResourceNames)
		}
		if groups := listed(lists.Map(rule.APIGroups, func(group string) string { return cmp.Or(group, "core") })); groups != "" && groups != "core" {
			line += " in " + groups
		}
		return line + "\n"
	})
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// asLines gives a long command or list of arguments a line for each. An option keeps its value beside it, so that it can be redacted.
func asLines(change apiserver.FieldChange) (old, next string) {
	const longest = 60
	sides := [2]string{change.Old, change.New}
	if !strings.HasSuffix(change.Path, ".args") && !strings.HasSuffix(change.Path, ".command") || max(len(sides[0]), len(sides[1])) <= longest {
		return sides[0], sides[1]
	}
	for side, text := range sides {
		var items []string
		if json.Unmarshal([]byte(text), &items) != nil {
			return change.Old, change.New
		}
		sides[side] = ""
		for i, item := range items {
			takesNext := strings.HasPrefix(item, "-") && !strings.Contains(item, "=") && i+1 < len(items) && !strings.HasPrefix(items[i+1], "--")
			sides[side] += strings.TrimSuffix(item, "\n") + map[bool]string{true: " ", false: "\n"}[takesNext]
		}
	}
	return sides[0], sides[1]
}

// differingLines leaves of two texts of several lines those that a diff would show. Each ends in a line break. No line is cut, so that each can be redacted.
func differingLines(old, next string) (gone, added string) {
	if old == next || !strings.Contains(old+next, "\n") {
		return old, next
	}
	const most = 20
	var lines [2][]string
	diff, _ := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, next), 0) // the edits are its own
	for _, hunk := range diff.Hunks {
		for _, line := range hunk.Lines {
			if side := slices.Index([]udiff.OpKind{udiff.Delete, udiff.Insert}, line.Kind); side >= 0 {
				lines[side] = append(lines[side], strings.TrimSuffix(line.Content, "\n")+"\n")
			}
		}
	}
	first := func(lines []string) string {
		if len(lines) > most {
			return strings.Join(lines[:most], "") + fmt.Sprintf("[and %d more lines]\n", len(lines)-most)
		}
		return strings.Join(lines, "")
	}
	return first(lines[0]), first(lines[1])
}
