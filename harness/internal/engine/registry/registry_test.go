package registry

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

func TestChooseFiltersAScenariosList(t *testing.T) {
	listed := []string{"helm3+nowait", "helm3", "flux", "flux+legacy"}
	for wanted, want := range map[string][]Choice{
		"":                  {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}, {"helm3", engine.ParseID("helm3"), false}, {"flux", engine.ParseID("flux"), true}, {"flux+legacy", engine.ParseID("flux+legacy"), true}},
		"helm3":             {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}, {"helm3", engine.ParseID("helm3"), false}},
		"helm3+nowait":      {{"helm3+nowait", engine.ParseID("helm3+nowait"), false}},
		"flux+legacy":       {{"flux+legacy", engine.ParseID("flux+legacy"), false}},
		"flux-model":        {{"flux", engine.ParseID("flux-model"), false}, {"flux+legacy", engine.ParseID("flux-model+legacy"), false}},
		"flux-model+legacy": {{"flux+legacy", engine.ParseID("flux-model+legacy"), false}},
		"argocd helm3+jobs": nil,
	} {
		NewWithT(t).Expect(Choose(listed, strings.Fields(wanted))).To(Equal(want), wanted)
	}
}
