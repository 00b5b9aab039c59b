package observe

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func TestTheFateOfAnEdit(t *testing.T) {
	written := func(manager, value, other string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, uid: c, managedFields: [{manager: %s, fieldsV1: {}}]}, data: {a: %s, b: %s}}`,
			manager, value, other)
	}
	fate := func(step int, later ...string) []state.Edit {
		observations := stored(NewWithT(t), append([]string{written("helm", "old", "x"), written("seatrial", "new", "x")}, later...)...)
		for i := range later {
			observations[2+i].step, observations[2+i].seconds = 1, 7
		}
		patch := edit{state.Edit{Action: result.Patch, Object: "ConfigMap/c", Fields: []string{"data.a"}}, 2, 4, observations[1].fields}
		return fates([]edit{patch}, observations, step)
	}
	g := NewWithT(t)
	stands := ConsistOf(HaveField("Undone", BeNil()))
	g.Expect(fate(1)).To(stands)
	g.Expect(fate(1, written("other", "new", "z"))).To(stands, "another field changed")
	g.Expect(fate(1, written("other", "old", "x"))).To(ConsistOf(HaveField("Undone", &state.Undoing{Manager: "other", After: 3})))
	g.Expect(fate(2, written("other", "old", "x"))).To(BeEmpty(), "an earlier step has told it")
	g.Expect(fate(1, written("seatrial", "newer", "x"))).To(BeEmpty(), "we replaced it ourselves")
	g.Expect(fate(1, "-"+written("seatrial", "new", "x"))).To(BeEmpty(), "it went with its object")
}
