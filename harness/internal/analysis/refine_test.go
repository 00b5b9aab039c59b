package analysis

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func found(id string, severity result.Severity, object timeline.Ref, refines ...string) rules.Finding {
	return rules.Finding{Finding: result.Finding{ID: id, Severity: severity, Objects: []timeline.Ref{object}, Refines: refines}}
}

func TestAnExactFindingSaysWhichStoodForIt(t *testing.T) {
	general := found("general", result.Error, "Job/a")
	for name, test := range map[string]struct{ fired, want []rules.Finding }{
		"it replaces the one that its rule names": {
			[]rules.Finding{general, found("exact", result.Error, "Job/a", "general", "absent")},
			[]rules.Finding{found("exact", result.Error, "Job/a", "general")},
		},
		"it leaves one about another object": {
			[]rules.Finding{general, found("exact", result.Error, "Job/b", "general")},
			[]rules.Finding{general, found("exact", result.Error, "Job/b", "general")},
		},
		"a warning hides no error": {
			[]rules.Finding{general, found("exact", result.Warning, "Job/a", "general")},
			[]rules.Finding{general, found("exact", result.Warning, "Job/a", "general")},
		},
		"alone, it stands for unexplained": {
			[]rules.Finding{found("exact", result.Error, "Job/a", "general")},
			[]rules.Finding{found("exact", result.Error, "Job/a", rules.Unexplained)},
		},
	} {
		NewWithT(t).Expect(refine(test.fired)).To(Equal(test.want), name)
	}
}
