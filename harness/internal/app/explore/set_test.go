package explore

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

func on(path flow.Path) change { return newChange(ofValue, path, true) }

func ids(s set) []string { return lists.Map(s, func(c change) string { return c.id }) }

func switches(count int) (all set) {
	for i := range count {
		all = all.with(on(flow.Path(fmt.Sprint("s", i))))
	}
	return all
}

func TestShrinkKeepsOnlyWhatIsNeeded(t *testing.T) {
	g := NewWithT(t)
	needed, asked := set{}.with(on("s3"), on("s40")), 0
	// s7 brings in a guard, which s60 satisfies.
	shows := func(s set) bool {
		asked++
		return s.includes(needed) && (!s.has(on("s7")) || s.has(on("s60")))
	}
	g.Expect(ids(shrink(switches(100), shows))).To(Equal(ids(needed)))
	g.Expect(asked).To(BeNumerically("<", 60))
}

func TestAChangeWithinAnotherBecomesPartOfIt(t *testing.T) {
	g := NewWithT(t)
	whole := newChange(ofValue, "a", map[string]any{"b": "x"})
	g.Expect(ids(set{whole}.with(on("a.c")))).To(HaveExactElements(newChange(ofValue, "a", map[string]any{"b": "x", "c": true}).id))
	g.Expect(ids(set{on("a.c")}.with(whole))).To(HaveExactElements(whole.id))
	g.Expect(whole.value).To(HaveLen(1))
}

func TestAListIsSetWhole(t *testing.T) {
	g := NewWithT(t)
	w := world{values: map[string]any{
		"hosts": []any{map[string]any{"name": "a"}, "second"}, "ports": map[string]any{"web": map[string]any{}}, "name": "a",
	}}
	example := func(path flow.Path) any {
		return map[flow.Path]any{"users": []any{map[string]any{"name": "ann"}}}[path]
	}
	for path, want := range map[flow.Path]change{
		"hosts.*.tls":   newChange(ofValue, "hosts", []any{map[string]any{"name": "a", "tls": true}, "second"}),
		"users.*.admin": newChange(ofValue, "users", []any{map[string]any{"name": "ann", "admin": true}}),
		"ports.*.open":  on("ports.web.open"),
		"new.key":       on("new.key"),
	} {
		got, possible := w.changeFor(path, true, example)
		g.Expect(possible).To(BeTrue(), "%s", path)
		g.Expect(got.id).To(Equal(want.id))
	}
	for _, path := range []flow.Path{"name.first", "hosts.name", "unknown.*.key"} {
		_, possible := w.changeFor(path, true, example)
		g.Expect(possible).To(BeFalse(), "%s", path)
	}
}

func TestEveryTwoValuesOfATemplateMeetWithinTheBudget(t *testing.T) {
	for _, size := range []struct{ values, sets, widest int }{{6, 100, 2}, {60, 100, widest}} {
		g, from := NewWithT(t), new(start)
		var jobs []*job
		for _, c := range switches(size.values) {
			jobs = append(jobs, &job{start: from, changes: set{c}, templates: []string{"a.yaml"}})
		}
		forbidden := set{}.with(on("s0"), on("s1"))
		var planned []set
		pairs := newPairing(jobs)
		for left := size.sets; left > 0; left-- {
			if p := pairs.next(left, []set{forbidden}); p != nil {
				g.Expect(len(p.changes)).To(BeNumerically("<=", size.widest))
				planned = append(planned, p.changes)
			}
		}
		var apart []set
		for i, a := range jobs {
			for _, b := range jobs[:i] {
				if pair := a.changes.with(b.changes...); !slices.ContainsFunc(planned, func(s set) bool { return s.includes(pair) }) {
					apart = append(apart, pair)
				}
			}
		}
		g.Expect(lists.Map(apart, ids)).To(HaveExactElements(Equal(ids(forbidden))))
	}
}
