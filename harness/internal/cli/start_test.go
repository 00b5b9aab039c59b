package cli

import (
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKubectlIsToldNotToTranslateBeforeItWould(t *testing.T) {
	g := NewWithT(t)
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	process := exec.CommandContext(t.Context(), self, "version")
	process.Env = append(process.Environ(), asCommand+"=1", "GODEBUG=inittrace=1")
	trace, err := process.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(trace)).To(And(ContainSubstring("/untranslated "), Not(MatchRegexp(`(?s)kubectl/pkg/cmd/.*/untranslated `))))
}
