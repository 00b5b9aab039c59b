//go:build e2e

package suites

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/seatrial/seatrial/harness/matchers"
	"github.com/seatrial/seatrial/harness/timeline"
)

var _ = Describe("rollouts", Label("rollouts"), func() {
	describeScenarios("rollouts")

	Context("never-ready-caught", reading("never-ready-caught"), func() {
		It("rolls on the upgrade, and not on the install", func() {
			for _, run := range runsOf("never-ready-caught") {
				Expect(run.Steps[0]).NotTo(HaveRolled("Deployment/app"))
				Expect(run.Steps[1]).To(HaveRolled("Deployment/app"))
			}
		})

		It("shows the cluster each engine's own field manager", func() {
			managers := map[string]string{
				"helm3": "helm", "helm4": "helm", "flux": "helm-controller", "flux-model": "helm-controller", "argocd": "argocd-controller",
			}
			for _, run := range runsOf("never-ready-caught") {
				base, _, _ := strings.Cut(run.Engine, "+")
				Expect(run.Steps[1].Timeline).To(ContainElement(And(
					HaveField("Object", timeline.Ref("Deployment/app")), HaveField("Verb", timeline.Changed), HaveField("Manager", managers[base]),
				)), "on "+run.Engine)
			}
		})
	})

	It("leaves no cluster-scoped object for the next run", reading("crds-folder-changes"), func(ctx context.Context) {
		for _, run := range runsOf("crds-folder-changes") {
			if run.Kept {
				Skip("the runs were kept on request")
			}
			// A CRD left by another engine's turn would be there already.
			Expect(run.Steps[0].Timeline.Has("CustomResourceDefinition/*", timeline.Created)).To(BeTrue(), "on "+run.Engine)
		}
		client, err := cluster.Client(ctx)
		Expect(err).NotTo(HaveOccurred())
		for _, kind := range []schema.GroupVersionKind{
			{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinitionList"},
			{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "MutatingWebhookConfigurationList"},
		} {
			var list metav1.PartialObjectMetadataList
			list.SetGroupVersionKind(kind)
			Expect(client.Resources().List(ctx, &list)).To(Succeed())
			Expect(list.Items).NotTo(ContainElement(HaveField("Name", Or(HaveSuffix(".folder.example.com"), HavePrefix("patch-dropped")))))
		}
	})

	It("waits out a slow start, and counts the rollouts that the Deployment itself counts", func(ctx context.Context) {
		run, client := runAndKeep(ctx, "testdata/slow.yaml")
		Expect(run).To(MeetExpectations())

		var deployment appsv1.Deployment
		Expect(client.Resources().Get(ctx, "app", run.Namespace, &deployment)).To(Succeed())
		Expect(deployment.Annotations).To(HaveKeyWithValue("deployment.kubernetes.io/revision", "2"))
	})
})
