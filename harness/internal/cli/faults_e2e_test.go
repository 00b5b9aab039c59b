//go:build e2e

package cli

import (
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func TestE2EAKilledProcessesClusterIsReclaimed(t *testing.T) {
	isolate(t)
	g := NewWithT(t)
	t.Cleanup(func() { Main([]string{"cluster", "down"}, t.Output(), t.Output()) })
	killed := start(t, "run", "hook-needs-secret", "--engines", "helm3", "--patient")
	g.Eventually(killed.Err, patience).Should(gbytes.Say("load seatrial.local/actor"))
	g.Eventually(killed.Kill(), time.Minute).Should(gexec.Exit())

	next := start(t, "run", "hook-needs-secret", "--engines", "helm3")
	g.Eventually(next.Err, patience).Should(gbytes.Say(`delete cluster \S+: done(?s).*boot Kubernetes`))
	g.Eventually(next.Interrupt(), 30*time.Second).Should(gexec.Exit(130))
	expectNothingLeft(t, string(regexp.MustCompile(`delete cluster (\S+): done`).FindSubmatch(next.Err.Contents())[1]))
}

// testKilledRun kills a run while Argo CD holds its hook by a finalizer.
func testKilledRun(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	killed := start(t, "run", "hook-needs-claim", "--engines", "argocd", "--patient")
	var namespace string
	g.Eventually(func() string {
		jobs, err := client.BatchV1().Jobs("").List(t.Context(), metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		for _, job := range jobs.Items {
			if strings.HasPrefix(job.Namespace, "hook-needs-claim") {
				namespace = job.Namespace
			}
		}
		return namespace
	}, patience, time.Second).ShouldNot(BeEmpty())
	g.Eventually(killed.Kill(), time.Minute).Should(gexec.Exit())

	finish(t, 0, "run", "hook-needs-secret", "--engines", "helm3")
	g.Eventually(func() error {
		_, err := client.CoreV1().Namespaces().Get(t.Context(), namespace, metav1.GetOptions{})
		return err
	}, 2*time.Minute, time.Second).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// testTwoProcesses gives both the same cluster-scoped object.
func testTwoProcesses(t *testing.T) {
	args := []string{"check", "testdata/operator", "--engines", "helm3", "--steps", "install"}
	for _, session := range []*gexec.Session{start(t, args...), start(t, args...)} {
		NewWithT(t).Eventually(session, patience).Should(gexec.Exit(0))
	}
}
