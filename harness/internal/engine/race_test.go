package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func TestAConflictIsTheChartsIfItRendersAResourceVersion(t *testing.T) {
	const conflict = "the object has been modified; please apply your changes to the latest version and try again"
	g := NewWithT(t)
	objects, err := manifest.Parse(`{kind: Secret, metadata: {name: a}}
---
{kind: Secret, metadata: {name: b, resourceVersion: "7"}}`, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(engine.LostRace(conflict, objects[:1])).To(BeTrue())
	g.Expect(engine.LostRace(conflict, objects)).To(BeFalse())
}

func TestUnmappedKindsAreReadQuotedOrNot(t *testing.T) {
	const message = `[no matches for kind "A" in version "a.example.com/v1", no matches for kind \"B\" in version \"b.io/v1beta1\"]`
	NewWithT(t).Expect(engine.UnmappedKinds(message)).To(HaveExactElements("a.example.com/v1/A", "b.io/v1beta1/B"))
}
