package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// jobWithSecret has not run, and knows one Secret.
func jobWithSecret(t *testing.T, entry trial.Trial) *job {
	secrets, err := manifest.Parse(`{kind: Secret, stringData: {user: postgres, url: "postgres://app:open,sesame@db"}}`, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	entry.Script, entry.Choice = &script.Script{Steps: []script.Step{{Action: result.Install}}}, registry.Choice{ID: engine.ID{Family: engine.Helm3}}
	j := Options{}.job(Entry{Trial: entry})
	j.run.Refuse(secrets)
	return j
}

func TestARerunIsNeverMasked(t *testing.T) {
	j := jobWithSecret(t, trial.Trial{Command: []string{"check", "my postgres"}, ValueFlags: func(isSecret func(string) bool) ([]string, error) {
		return []string{fmt.Sprintf("--set=%t,%t", isSecret("sesame"), isSecret("large"))}, nil
	}})
	NewWithT(t).Expect(j.Rerun(j.run.EngineID, []string{"--release=postgres"}, j.run.Reveals)).To(Equal("seatrial check 'my postgres' --engines=helm3 --release=postgres --set=true,false"))
}

func TestARerunNamesTheReleaseThatRanForAnSDKsEntry(t *testing.T) {
	j := jobWithSecret(t, trial.Trial{Command: []string{"run", "demo"}})
	j.Choice = registry.Choice{Listed: "helm3+jobs", ID: engine.ParseID("helm@3.19.0+jobs")}
	NewWithT(t).Expect(j.Rerun(j.run.EngineID, nil, j.run.Reveals)).To(Equal("seatrial run demo --engines=helm@3.19.0+jobs"))
}

func TestARunsErrorHoldsNoPartOfASecret(t *testing.T) {
	j := jobWithSecret(t, trial.Trial{Review: func(*result.Run) {}})
	j.failure = errors.New("refused open,sesame")
	NewWithT(t).Expect(json.Marshal(j.conclude(nil))).To(And(ContainSubstring("refused [secret]"), Not(ContainSubstring("sesame"))))
}
