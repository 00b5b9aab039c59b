package argocd

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func read(g *WithT, text string) *application {
	app := new(application)
	g.Expect(yaml.Unmarshal([]byte(text), app)).To(Succeed())
	return app
}

func TestAChartThatCannotBeFetchedIsAnErrorThoughHealthy(t *testing.T) {
	g := NewWithT(t)
	failing := func(message string) *application {
		return read(g, `status: {health: {status: Healthy}, conditions: [{type: ComparisonError, message: "`+message+`"}]}`)
	}
	g.Expect(failing("rpc error: code = Unknown desc = error fetching chart: failed to fetch chart: `helm pull --destination` failed").comparison()).
		Error().To(HaveOccurred())
	g.Expect(failing("rpc error: code = Unavailable desc = connection error").comparison()).Error().To(HaveOccurred())
	g.Expect(failing("`helm template . --name-template redis` failed exit status 1: Error: parse error at (redis/templates/a.yaml:3)").comparison()).
		To(HaveField("Claim", result.Failed))
}

func TestARefusalByTheProjectIsNoClaim(t *testing.T) {
	g := NewWithT(t)
	for _, message := range []string{
		"Application referencing project team which does not exist",
		"application repo http://chart-server is not permitted in project 'team'",
		"application destination server 'https://kubernetes.default.svc' and namespace 'a' do not match any of the allowed destinations in project 'team'",
	} {
		g.Expect(read(g, `status: {conditions: [{type: InvalidSpecError, message: "`+message+`"}]}`).comparison()).
			Error().To(MatchError(ContainSubstring("--argocd-project")))
	}
}

func TestASyncHasEndedOnlyOnceItsOperationIsGone(t *testing.T) {
	g := NewWithT(t)
	g.Expect(read(g, `{operation: {sync: {}}, status: {operationState: {phase: Succeeded}}}`).synced()).To(HaveField("Claim", BeEmpty()))
	g.Expect(read(g, `{status: {operationState: {phase: Running}}}`).synced()).To(HaveField("Claim", BeEmpty()))
	g.Expect(read(g, `{status: {operationState: {phase: Failed, message: tasks failed, syncResult: {resources: [
		{kind: Job, name: m, hookPhase: Failed, message: backoff limit}]}}}}`).synced()).
		To(And(HaveField("Claim", result.Failed), HaveField("Message", "tasks failed; Job/m: backoff limit")))
}

func TestRandomNamesAreTakenFromArgoCD(t *testing.T) {
	ours := manifest.Manifest{{Ref: "Job/fixed"}, {Ref: "Job/hook-", HelmHooks: []string{"pre-install"}}, {Ref: "Job/ours-abc"}}
	theirs := []resource{{Kind: "Job", Name: "theirs-xyz"}, {Kind: "Job", Name: "fixed"}, {Kind: "Job", Name: "hook-123", HookType: "PreSync"}}
	NewWithT(t).Expect(rename(ours, theirs)).To(HaveExactElements(
		HaveField("Ref", timeline.Ref("Job/fixed")), HaveField("Ref", timeline.Ref("Job/hook-123")), HaveField("Ref", timeline.Ref("Job/theirs-xyz")),
	))
}

func TestAnUpgradeHasNoManifestUntilItHasRenderedItsOwn(t *testing.T) {
	g := NewWithT(t)
	installed := &release{rendered: manifest.Manifest{{Ref: "Deployment/app"}}, seen: *read(g, `metadata: {name: app}`)}
	g.Expect(installed.Manifest(t.Context())).To(HaveLen(1))
	g.Expect(installed.Begin(result.Upgrade)).To(Succeed())
	g.Expect(installed.Manifest(t.Context())).To(BeNil())
}

func TestAFaultOfTheAPIServerIsNoClaim(t *testing.T) {
	g := NewWithT(t)
	const webhook = "Internal error occurred: failed calling webhook a.example.com: connection refused"
	for _, state := range []string{
		"phase: Error, message: '%s'",
		"phase: Failed, message: tasks failed, syncResult: {resources: [{kind: Job, name: m, status: SyncFailed, message: '%s'}]}",
	} {
		ended := func(message string) *application {
			return read(g, "status: {operationState: {"+fmt.Sprintf(state, message)+"}}")
		}
		g.Expect(ended("etcdserver: request timed out").synced()).Error().To(MatchError(ContainSubstring("the API server failed")))
		g.Expect(ended(webhook).synced()).To(HaveField("Claim", result.Failed))
	}
	g.Expect(read(g, "status: {conditions: [{type: ComparisonError, message: the server is currently unable to handle the request}]}").comparison()).
		Error().To(MatchError(ContainSubstring("the API server failed")))
}

func TestAFailedComparisonIsToldByItsCause(t *testing.T) {
	for message, want := range map[string]State{
		"failed to list refs: authentication required":                                        NoSource,
		"error getting helm index: failed to unmarshal the index":                             NoSource,
		"Failed to compare desired state to live state: unable to resolve parseableType":      Failed,
		"Failed to compare desired state to live state: dial tcp: lookup redis: no such host": Unreachable,
		"`kustomize build .` failed: no such host":                                            Failed,
	} {
		g := NewWithT(t)
		reading, _ := Comparison(read(g, `status: {conditions: [{type: ComparisonError, message: "`+message+`"}]}`).Status)
		g.Expect(reading.State).To(Equal(want), message)
	}
}
