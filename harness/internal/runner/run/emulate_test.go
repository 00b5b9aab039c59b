package run_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestLoadBalancersAndIngressesGetAnAddressOnOurOwnCluster(t *testing.T) {
	const steps = `steps: [{install: {values: {extra: [
		{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}}},
		{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}}]}}}]`
	for _, c := range []struct {
		scenario        string
		existing, given bool
	}{{steps, false, true}, {steps, true, false}, {"addresses: false, " + steps, false, false}} {
		given(t, c.scenario, func(f *fixture) {
			f.run.Cluster.Existing = c.existing
			f.steps()
			for _, ref := range []string{"Service/web", "Ingress/web"} {
				f.Expect(f.field(ref, "status", "loadBalancer", "ingress") != nil).To(Equal(c.given), ref)
			}
		})
	}
}

func TestOnlyAStandInMutesTheChartsWebhooks(t *testing.T) {
	for _, muted := range []bool{true, false} {
		given(t, fmt.Sprint("standIn: ", muted)+", steps: [{install: {values: {extra: ["+webhook+"]}}}]", func(f *fixture) {
			f.steps()
			f.Expect(HaveExactElements(HaveKey("matchConditions")).Match(f.field("ValidatingWebhookConfiguration/guard", "webhooks"))).To(Equal(muted))
			f.Expect(f.run.Steps[0].Evidence.Drifted).To(BeEmpty())
		})
	}
}

const mayWrite = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: writer},
		roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: ServiceAccount, name: default}]}`

func TestAStandInIsGivenWhatAReplacedProgramMightHaveMade(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: generated}, stringData: {password: hunter2-hunter2}}"
	for name, c := range map[string]struct {
		setting, extra string
		claim          result.Claim
		placeholders   int
	}{
		"a Secret":                           {"standIn: true, ", mayWrite, result.Succeeded, 1},
		"nothing that no program could make": {"standIn: true, ", settings, result.Stuck, 0},
		"nothing that the chart makes":       {"standIn: true, ", mayWrite + ", " + secret, result.Succeeded, 0},
		"nothing beside real programs":       {"", mayWrite, result.Stuck, 0},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, c.setting+"patience: 3s, steps: [{install: {values: {web: {secret: generated}, hook: {at: pre-install}, extra: ["+c.extra+"]}}}]", func(f *fixture) {
				f.Expect(f.steps()[0].Claim).To(Equal(c.claim))
				placeholders := f.run.Steps[0].Evidence.Placeholders
				if f.Expect(placeholders).To(HaveLen(c.placeholders)); c.placeholders > 0 {
					f.Expect(placeholders[0].NeededBy).To(Equal(timeline.Ref("Deployment/web")))
					f.Expect(f.field("Secret/generated", "data")).To(HaveKey("password"))
				}
			})
		})
	}
}

func TestAStandInIsGivenAKeyThatTheChartLeavesEmpty(t *testing.T) {
	given(t, `standIn: true, patience: 3s, steps: [{install: {values: {hook: {at: pre-install},
		web: {secret: generated, annotations: {kubetest/ready-after: ConfigMap/go}},
		extra: [`+mayWrite+`, {apiVersion: v1, kind: Secret, metadata: {name: generated}}]}}}]`, func(f *fixture) {
		f.putAfter(2*time.Second, letGo)
		f.steps()
		f.Expect(f.run.Steps[0].Evidence.Placeholders).To(HaveLen(1))
		f.Expect(f.field("Secret/generated", "data")).To(HaveKey("password"))
	})
}
