package facts

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestRepeatsGoAndTheFirstKeepsItsPlace(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Distinct([]string{"b", "A", "B", "c", "a"}, strings.ToLower)).To(Equal([]string{"b", "A", "c"}))

	shared := []string{"b", "b", "a"}
	g.Expect(Unique(shared)).To(Equal([]string{"b", "a"}))
	g.Expect(Unique(shared, []string{"c", "a"})).To(Equal([]string{"b", "a", "c"}))
	g.Expect(shared).To(Equal([]string{"b", "b", "a"}), "a fact's callers share it")
}
