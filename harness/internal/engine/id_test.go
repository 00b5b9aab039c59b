package engine

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnIDIsWrittenAsItWasRead(t *testing.T) {
	g := NewWithT(t)
	g.Expect(ParseID("flux@1.4.0+legacy+drift")).To(Equal(ID{Family: Flux, Version: "1.4.0", Options: Options{"legacy", "drift"}}))
	for _, name := range []string{"helm3", "flux+legacy", "flux@1.4.0+drift", "helm3+", "helm3@", ""} {
		g.Expect(ParseID(name).String()).To(Equal(name))
	}
}

func TestAnEngineWithoutOptionsSelectsItselfWithAny(t *testing.T) {
	g := NewWithT(t)
	g.Expect(ParseID("flux").Selects(ParseID("flux+legacy"))).To(BeTrue())
	g.Expect(ParseID("flux+legacy").Selects(ParseID("flux"))).To(BeFalse())
	g.Expect(ParseID("flux").Selects(ParseID("flux-model"))).To(BeFalse())
}
