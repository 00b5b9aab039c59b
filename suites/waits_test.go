//go:build e2e

package suites

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	. "github.com/seatrial/seatrial/harness/matchers"
	"github.com/seatrial/seatrial/harness/result"
)

var _ = Describe("waits", Label("waits"), func() {
	describeScenarios("waits")

	Context("never-ready-success", reading("never-ready-success"), func() {
		It("is unhealthy by one rule, whatever each engine claims", func() {
			Expect(runsOf("never-ready-success")).To(HaveEach(HaveReality(result.Unhealthy)))
		})

		It("leaves no namespace behind, though its steps were ended in mid-wait", func(ctx context.Context) {
			client, err := cluster.Client(ctx)
			Expect(err).NotTo(HaveOccurred())
			for _, run := range runsOf("never-ready-success") {
				if run.Kept {
					Skip("the runs were kept on request")
				}
				Eventually(ctx, func() error { return client.Resources().Get(ctx, run.Namespace, "", new(corev1.Namespace)) }).
					WithTimeout(cleanUpLimit).Should(MatchError(apierrors.IsNotFound, "not found"))
			}
		})
	})
})
