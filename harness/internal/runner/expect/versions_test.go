package expect

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestTheMostExactKeyOfExceptIsExpected(t *testing.T) {
	step := scenario.Step{Expect: &scenario.Expectation{Claim: "expect"}, Except: map[string]scenario.Expectation{}}
	for _, key := range []string{"helm3", "helm@<3.19", "helm@3.12.3", "helm@>=4.1+nowait", "flux@<1.5"} {
		step.Except[key] = scenario.Expectation{Claim: key}
	}
	for _, c := range []struct{ listed, version, want string }{
		{"helm3", "v3.21.4", "helm3"},
		{"helm3", "", "helm3"},
		{"helm3", "v3.18.4", "helm@<3.19"},
		{"helm3", "v3.19.0-rc.1", "helm3"},
		{"helm@3.12.3", "", "helm@3.12.3"},
		{"helm@3.13.0", "", "helm@<3.19"},
		{"helm@3.20.0", "v3.20.0", "helm3"},
		{"helm3+nowait", "v3.18.4", "expect"},
		{"helm4", "v4.2.4", "expect"},
		{"helm4+nowait", "v4.2.4", "helm@>=4.1+nowait"},
		{"flux", "v1.4.5", "flux@<1.5"},
		{"flux", "v1.6.2+model.helm.v4.2.4", "expect"},
		{"argocd", "v1.0.0", "expect"},
	} {
		NewWithT(t).Expect(ForVersion(step, c.listed, c.version).Claim).To(Equal(c.want), "%v", c)
	}
}

func TestARangeThatCannotBeReadSaysWhy(t *testing.T) {
	g := NewWithT(t)
	g.Expect(expectation.ParseRange("helm@old")).Error().To(MatchError(ContainSubstring("a version or a range after the @")))
	g.Expect(expectation.ParseRange("helm3@<3.19")).Error().To(MatchError(ContainSubstring(`did you mean "helm"?`)))
}
