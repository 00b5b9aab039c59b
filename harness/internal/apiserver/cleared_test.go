package apiserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func largeGears(t *testing.T, spec string) manifest.Object {
	return parsed(t, gearsWith("{description: "+strings.Repeat("x", largeCRD)+", "+spec+"}"))
}

func moveCache(t *testing.T, folder string) {
	cleared.Clear()
	t.Setenv("HOME", folder)
	t.Setenv("XDG_CACHE_HOME", folder)
}

// checksOf counts how often two calls run a check.
func checksOf(kubernetes string, o manifest.Object, name string, isClear bool) (count int) {
	for range 2 {
		New(kubernetes, nil).UnlessCleared(o, name, func() bool {
			count++
			return isClear
		})
	}
	return count
}

func TestOnlyTheSameCheckOfTheSameLargeCRDIsSkipped(t *testing.T) {
	moveCache(t, t.TempDir())
	g, crd := NewWithT(t), largeGears(t, "type: integer")
	g.Expect(checksOf("1.34", crd, "a", true)).To(Equal(1))
	g.Expect(checksOf("1.34", largeGears(t, "type: integer"), "a", true)).To(BeZero())

	g.Expect(checksOf("1.33", crd, "a", true)).To(Equal(1), "another version")
	g.Expect(checksOf("1.34", crd, "b", true)).To(Equal(1), "another check")
	g.Expect(checksOf("1.34", largeGears(t, "type: string"), "a", true)).To(Equal(1), "another body")
	g.Expect(checksOf("1.34", crd, "c", false)).To(Equal(2), "a check that finds something")
	g.Expect(checksOf("1.34", parsed(t, gearsWith("{type: integer}")), "a", true)).To(Equal(2), "a small CRD")
}

func TestACacheThatCannotBeWrittenSkipsNothing(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "file")
	g.Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())
	moveCache(t, file)
	g.Expect(checksOf("1.34", largeGears(t, "type: integer"), "a", true)).To(Equal(1))
	cleared.Clear()
	g.Expect(checksOf("1.34", largeGears(t, "type: integer"), "a", true)).To(Equal(1), "in the next process")
}

func TestACRDWithARemarkIsNotCleared(t *testing.T) {
	for _, spec := range []string{"type: integr", "type: string, maxlength: 3", "type: string, format: colour"} {
		moveCache(t, t.TempDir())
		g, crd := NewWithT(t), largeGears(t, spec)
		g.Expect(New("1.34", nil).Review(crd)).NotTo(BeZero(), spec)
		g.Expect(checksOf("1.34", crd, "create", false)).To(Equal(2), spec)
	}
}
