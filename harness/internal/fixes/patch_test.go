package fixes

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestADiffIsLaidOverItsSharedFile(t *testing.T) {
	const shared = "aa\na\nb\nc\n"
	for diff, want := range map[string][2]string{
		"":                     {shared, shared},
		"-x\n+a\n":             {"aa\nx\nb\nc\n", shared},
		"-b\n+x\n":             {shared, "aa\na\nx\nc\n"},
		" a\n=s\n-x\n+y\n":     {"aa\na\ns\nx\nb\nc\n", "aa\na\ns\ny\nb\nc\n"},
		"!a\n-x\n@@\n c\n+y\n": {"aa\nx\nb\nc\n", "aa\nb\nc\ny\n"},
	} {
		faulty, fixed, err := patch(shared, diff)
		NewWithT(t).Expect([2]string{faulty, fixed}, err).To(Equal(want), diff)
	}
	NewWithT(t).Expect(patch(shared, "-x\n+y\n")).Error().To(MatchError(ContainSubstring("no place")))
	NewWithT(t).Expect(patch(shared, "a\n")).Error().To(MatchError(ContainSubstring("no marker")))
	NewWithT(t).Expect(patch("", "")).Error().To(MatchError(ContainSubstring("no such file")))
}
