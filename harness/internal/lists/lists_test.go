package lists

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOrderIsKept(t *testing.T) {
	g, names := NewWithT(t), []string{"b", "A", "B", "a", "b"}
	g.Expect(Unique(names)).To(Equal([]string{"b", "A", "B", "a"}))
	g.Expect(Unique(names, []string{"c", "a"})).To(Equal([]string{"b", "A", "B", "a", "c"}))
	g.Expect(UniqueBy(names, strings.ToLower)).To(Equal([]string{"b", "A"}))
	g.Expect(Group(names, strings.ToLower)).To(Equal([][]string{{"b", "B", "b"}, {"A", "a"}}))
	g.Expect(names).To(Equal([]string{"b", "A", "B", "a", "b"}))
}

// Templates print an empty list as [], and a nil one as null.
func TestMapIsNeverNil(t *testing.T) {
	NewWithT(t).Expect(Map(nil, strings.ToLower)).To(Equal([]string{}))
}
