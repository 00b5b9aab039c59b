package check

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/script"
)

func TestAReleaseInAnEnginesNamespaceRunsInAnother(t *testing.T) {
	g, defined := NewWithT(t), &script.Script{Namespace: "flux-system"}
	g.Expect(outsideEngines(defined, t.Logf).Namespace).To(BeEmpty())
	g.Expect(defined.Namespace).To(Equal("flux-system"))
}
