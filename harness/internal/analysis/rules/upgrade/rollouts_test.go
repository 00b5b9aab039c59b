package upgrade_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const checksum = "spec.template.metadata.annotations.checksum"

func configuredApp(t *testing.T) *analysistest.Builder {
	app := chart(object("Secret/db", "", ""), withPod("Deployment/app", "", "containers: [{envFrom: [{secretRef: {name: db}}]}]"))
	return upgrade(t, app, app)
}

func TestSecretRegenerated(t *testing.T) {
	g := NewWithT(t)
	b := configuredApp(t).Changed("Secret/db", "data.password").Claims(result.Succeeded, "")
	g.Expect(b.Findings("secret-regenerated")).To(BeEmpty(), "the user changed it")

	b.Manifest[0].Random = []string{"data.password"}
	g.Expect(b.Findings("secret-regenerated")).To(ConsistOf(finding(result.Error, "new random value in data.password", "Secret/db")))
	b.UnderArgoCD().Manifest[0].HelmHooks = []string{"pre-install"}
	g.Expect(b.Findings("secret-regenerated")).To(ConsistOf(finding(result.Error, "It is a pre-install hook", "Secret/db")))
	b.Manifest[0].LookedUp = true
	g.Expect(b.Findings("secret-regenerated")).To(ConsistOf(finding(result.Error, "lookup finds nothing", "Secret/db")))
}

func TestPathsThatAMessageLeavesOutAreEvidence(t *testing.T) {
	b := configuredApp(t)
	for i := range 9 {
		key := fmt.Sprint("data.key", i)
		b.Changed("Secret/db", key)
		b.Manifest[0].Random = append(b.Manifest[0].Random, key)
	}
	NewWithT(t).Expect(b.Findings("secret-regenerated")).To(ConsistOf(And(
		HaveField("Message", ContainSubstring("5 more")), HaveField("Evidence", ContainElement(ContainSubstring("data.key4, data.key5, data.key6"))),
	)))
}

func TestConfigNotRolled(t *testing.T) {
	g := NewWithT(t)
	b := configuredApp(t).Changed("Secret/db", "data.password").Claims(result.Succeeded, "")
	g.Expect(b.Findings("config-not-rolled")).To(ConsistOf(And(finding(result.Warning, "are not replaced", "Deployment/app", "Secret/db"), fix("add a checksum"))))

	b.Manifest[0].Random = []string{"data.password"}
	g.Expect(b.Findings("config-not-rolled")).To(ConsistOf(fix("first stop the random value")))
	b.Manifest = b.Manifest[1:]
	g.Expect(b.Findings("config-not-rolled")).To(ConsistOf(fix("restart Deployment/app")))
	g.Expect(b.Changed("Deployment/app", checksum).Findings("config-not-rolled")).To(BeEmpty())
}

func TestNeedlessRollout(t *testing.T) {
	g := NewWithT(t)
	b := configuredApp(t).Changed("Deployment/app", checksum).Event(timeline.Event{Object: "Deployment/app", Verb: timeline.Rolled})
	g.Expect(b.Findings("needless-rollout")).To(BeEmpty(), "an upgrade may change the template")

	b.Action = result.Redeploy
	g.Expect(b.Findings("needless-rollout")).To(ConsistOf(And(finding(result.Warning, checksum, "Deployment/app"), fix("remove that value"))))
	b.Edits = []state.Edit{{Action: result.Patch, Object: "Deployment/app"}}
	g.Expect(b.Findings("needless-rollout")).To(BeEmpty(), "it undid a patch")

	b.Manifest[0].Random, b.Manifest[1].Random = []string{"data.password"}, []string{checksum}
	g.Expect(b.Changed("Secret/db", "data.password").Findings("needless-rollout")).To(ConsistOf(fix("random values in Secret/db")))
}

func TestOldPods(t *testing.T) {
	for name, test := range map[string]struct {
		ref      timeline.Ref
		workload state.Workload
		severity result.Severity
		message  string
	}{
		"not rolled out":       {"Deployment/app", state.Workload{Outdated: 1}, result.Warning, "still runs 1"},
		"OnDelete":             {"StatefulSet/db", state.Workload{Outdated: 1, OnDelete: true}, result.Info, "OnDelete"},
		"paused":               {"Deployment/app", state.Workload{Outdated: 1, Withheld: 1}, result.Info, "paused"},
		"below a partition":    {"StatefulSet/db", state.Workload{Outdated: 2, Withheld: 2}, result.Info, "partition"},
		"above that partition": {"StatefulSet/db", state.Workload{Outdated: 3, Withheld: 2}, result.Warning, "still runs 3"},
	} {
		b := upgrade(t, object(test.ref, "", ""), object(test.ref, "", "")).Claims(result.Succeeded, "")
		NewWithT(t).Expect(b.Findings("old-pods")).To(BeEmpty(), name)
		b.With(test.ref, func(o *state.Object) { o.Workload = &test.workload })
		NewWithT(t).Expect(b.Findings("old-pods")).To(ConsistOf(finding(test.severity, test.message, test.ref)), name)
	}
}

func TestReplicasDropped(t *testing.T) {
	g := NewWithT(t)
	app := func(replicas string) string { return object("Deployment/app", "", "spec: {"+replicas+"}") }
	scaler := func(target string) string {
		return object("HorizontalPodAutoscaler/app", "", "spec: {scaleTargetRef: {kind: Deployment, name: "+target+"}}")
	}
	scaled := func(from, to string) []result.Finding {
		return upgrade(t, from, to).Changed("Deployment/app", "spec.replicas").Findings("replicas-dropped")
	}
	g.Expect(scaled(app("replicas: 3"), chart(app(""), scaler("app")))).To(ConsistOf(
		finding(result.Warning, "down to 1 replica", "Deployment/app", "HorizontalPodAutoscaler/app")))
	g.Expect(scaled(app("replicas: 3"), chart(app("replicas: null"), scaler("other")))).To(ConsistOf(
		And(finding(result.Warning, "no longer sets", "Deployment/app"), fix("set spec.replicas again"))))
	g.Expect(scaled(app("replicas: 3"), app("replicas: 1"))).To(BeEmpty(), "the chart asks for one")
	g.Expect(scaled(app("replicas: 0"), app(""))).To(BeEmpty(), "that is a step up")

	byAutoscaler := timeline.Event{Object: "Deployment/app", Verb: timeline.Changed, Manager: "kube-controller-manager", Fields: []string{"spec.replicas"}}
	g.Expect(upgrade(t, app("replicas: 1"), chart(app(""), scaler("app"))).Event(byAutoscaler).Findings("replicas-dropped")).To(BeEmpty())
}

func TestANewSaltIsNoNewPassword(t *testing.T) {
	hash := "admin:$2a$10$" + strings.Repeat("x", 53)
	for value, want := range map[string]result.Severity{hash: result.Warning, hash + "\nkey=random": result.Error} {
		b := configuredApp(t).Changed("Secret/db", "data.auth").Claims(result.Succeeded, "")
		b.Manifest[0].Random, b.Manifest[0].Fields["data.auth"] = []string{"data.auth"}, base64.StdEncoding.EncodeToString([]byte(value))
		NewWithT(t).Expect(b.Findings("secret-regenerated")).To(ConsistOf(HaveField("Severity", want)))
	}
}

func TestAChecksumThatDoesNotFollowAMountedFile(t *testing.T) {
	release := func(level, annotations, container string) string {
		return chart(object("ConfigMap/server", "", "data: {level: "+level+"}"), `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app},
spec: {template: {metadata: {annotations: {`+annotations+`}}, spec: {volumes: [{name: c, configMap: {name: server}}],
containers: [{name: `+container+`, volumeMounts: [{name: c, mountPath: /c}]}]}}}}`)
	}
	const sum, otherSum = "checksum/config: 0a1b2c3d4e5f", "checksum/config: f5e4d3c2b1a0"
	for name, test := range map[string]struct {
		before, after, container string
		fires                    bool
	}{
		"it stays":                   {sum, sum, "app", true},
		"it follows":                 {sum, otherSum, "app", false},
		"there is none":              {"", "", "app", false},
		"a container reloads a file": {sum, sum, "config-reloader", false},
	} {
		before, after := release("info", test.before, test.container), release("debug", test.after, test.container)
		seen := upgrade(t, before, after).Changed("ConfigMap/server", "data.level").Claims(result.Succeeded, "")
		if test.before != test.after {
			seen.Changed("Deployment/app", checksum+"/config")
		}
		want := BeEmpty()
		if test.fires {
			want = ConsistOf(finding(result.Warning, "does not follow", "Deployment/app", "ConfigMap/server"))
		}
		NewWithT(t).Expect(seen.Findings("config-not-rolled")).To(want, name)
		NewWithT(t).Expect(analysistest.Plan(t, "helm4", result.Upgrade, after).After(before).Predictions("config-not-rolled")).To(want, name)
	}
}
