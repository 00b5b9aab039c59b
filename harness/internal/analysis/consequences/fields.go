package consequences

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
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
		field.Old, field.New = differingLines(change.Old, change.New)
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
