package analysis_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// recorded is the evidence of a step of a real run, such as "hook-needs-secret.flux". Steps count from 1.
func recorded(t *testing.T, run string, step int) facts.Evidence {
	folder := "testdata"
	if strings.Contains(run, ".flux") {
		folder = "../../../fixtures/recordings"
	}
	saved, err := recording.Read(os.DirFS(folder), run+".json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return *saved.Steps[step-1].Evidence
}

// waiting takes the claim away, which gives the step as it was when it was ended.
func waiting(e facts.Evidence) facts.Evidence {
	e.Claim, e.StuckBy, e.Message = "", "", ""
	return e
}

func change(e facts.Evidence, ref timeline.Ref, edit func(*state.Object)) {
	edit(&e.Live[slices.IndexFunc(e.Live, func(o state.Object) bool { return ref.Matches(o.Ref) })])
}

func finding(id string, severity result.Severity) types.GomegaMatcher {
	return And(HaveField("ID", id), HaveField("Severity", severity))
}

func TestFindingsKnowNoFixtureByName(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile("../../../fixtures/recordings/hook-needs-secret.flux.json")
	g.Expect(err).NotTo(HaveOccurred())
	others := strings.NewReplacer("migrate", "prepare", "/db", "/keys", `\"db\"`, `\"keys\"`, `"db"`, `"keys"`)
	saved, err := recording.Read(fstest.MapFS{"run.json": {Data: []byte(others.Replace(string(text)))}}, "run.json")
	g.Expect(err).NotTo(HaveOccurred())
	renamed := *saved.Steps[0].Evidence
	g.Expect(analysis.Findings(facts.Of(renamed))).To(ConsistOf(And(
		finding("hook-needs-later-resource", result.Error),
		HaveField("Objects", []timeline.Ref{"Job/prepare", "Secret/keys"}), HaveField("Template", "templates/prepare.yaml"),
	)))
}

func TestAFailureThatNoRuleKnowsStillNamesItsObject(t *testing.T) {
	e := recorded(t, "hook-secret-copy.flux", 1)
	e.Claim, e.Message = result.Failed, `Patch of deployments.apps "app": connection reset by peer`
	NewWithT(t).Expect(analysis.Findings(facts.Of(e))).To(ContainElement(And(
		finding("unexplained", result.Error), HaveField("Objects", []timeline.Ref{"Deployment/app"}), HaveField("Evidence", ContainElement(e.Message)),
	)))
}

func TestAnOverloadedNodeIsNoVerdict(t *testing.T) {
	e := recorded(t, "hook-secret-copy.flux", 1)
	NewWithT(t).Expect(analysis.Fault(facts.Of(e))).To(Succeed())
	e.Events = append(e.Events, timeline.Event{Object: "Pod/p", Verb: timeline.Failed, Message: "runc create failed: unable to freeze: unknown"})
	NewWithT(t).Expect(analysis.Fault(facts.Of(e))).To(MatchError(ContainSubstring("Pod/p")))
}

func TestEveryRuleExplainsItself(t *testing.T) {
	for _, rule := range analysis.Rules() {
		NewWithT(t).Expect([]string{rule.ID, string(rule.Severity), rule.Cause, rule.Engines, rule.Fix}).To(HaveEach(Not(BeEmpty())), rule.ID)
	}
}

func TestAnInstallHooksAccountIsNoFindingOfItsOwn(t *testing.T) {
	e := recorded(t, "install-hook-on-upgrade.argocd", 2)
	account, err := manifest.Parse("{apiVersion: v1, kind: ServiceAccount, metadata: {name: seed, annotations: {helm.sh/hook: pre-install}}}", "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	e.Manifest = append(e.Manifest, account...)
	e.Events = append(e.Events, timeline.Event{Object: "ServiceAccount/seed", Verb: timeline.Created})
	NewWithT(t).Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(HaveField("Objects", []timeline.Ref{"Job/seed"})))
}
