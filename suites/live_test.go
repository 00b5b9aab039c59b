//go:build e2e

package suites

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/klient/wait"
	"sigs.k8s.io/e2e-framework/klient/wait/conditions"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/result"
)

const cleanUpLimit = 2 * time.Minute

// runAndKeep runs a scenario of one Helm engine, and leaves its namespace in place until the spec ends.
func runAndKeep(ctx context.Context, file string) (result.Run, klient.Client) {
	GinkgoHelper()
	// The client comes first: a run that asks to be kept would else start a cluster that is kept too.
	client, err := cluster.Client(ctx)
	Expect(err).NotTo(HaveOccurred())
	scenarios, err := harness.Load(file)
	Expect(err).NotTo(HaveOccurred())
	kept, err := cluster.Run(ctx, harness.RunOptions{Keep: "always"}, scenarios...)
	Expect(err).NotTo(HaveOccurred())
	Expect(kept.Runs).To(HaveLen(1))

	DeferCleanup(func(ctx context.Context) {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kept.Runs[0].Namespace}}
		Expect(client.Resources().Delete(ctx, namespace)).To(Succeed())
		gone := conditions.New(client.Resources()).ResourceDeleted(namespace)
		Expect(wait.For(gone, wait.WithContext(ctx), wait.WithInterval(time.Second), wait.WithTimeout(cleanUpLimit))).To(Succeed())
	})
	return kept.Runs[0], client
}
