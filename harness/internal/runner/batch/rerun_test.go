package batch

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
)

func TestARerunHoldsNoPartOfASecret(t *testing.T) {
	g := NewWithT(t)
	secrets, err := manifest.Parse(`{kind: Secret, stringData: {url: "postgres://app:open,sesame@db"}}`, "")
	g.Expect(err).NotTo(HaveOccurred())
	j := Options{}.job(Entry{Plan: &plan.Plan{}, Choice: registry.Choice{ID: engine.ID{Family: engine.Helm3}}, Command: []string{"check", "my app"}})
	j.run.LearnSecrets(secrets)
	g.Expect(j.rerun([]string{`--set=password=open\,sesame,size=large`})).To(Equal("seatrial check 'my app' --engines=helm3 '--set=password=[secret],size=large'"))
}
