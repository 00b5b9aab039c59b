package registry

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestChooseFiltersAScenariosList(t *testing.T) {
	listed := []string{"helm3+nowait", "helm3", "flux", "flux+legacy"}
	for wanted, want := range map[string][]Choice{
		"":                  {{"helm3+nowait", "helm3+nowait", false}, {"helm3", "helm3", false}, {"flux", "flux", true}, {"flux+legacy", "flux+legacy", true}},
		"helm3":             {{"helm3+nowait", "helm3+nowait", false}, {"helm3", "helm3", false}},
		"helm3+nowait":      {{"helm3+nowait", "helm3+nowait", false}},
		"flux+legacy":       {{"flux+legacy", "flux+legacy", false}},
		"flux-model":        {{"flux", "flux-model", false}, {"flux+legacy", "flux-model+legacy", false}},
		"flux-model+legacy": {{"flux+legacy", "flux-model+legacy", false}},
		"argocd helm3+jobs": nil,
	} {
		NewWithT(t).Expect(Choose(listed, strings.Fields(wanted))).To(Equal(want), wanted)
	}
}
