//go:build e2e

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/result"
)

// testDiagnose reads releases that runs have left, as an account with the Role of the docs, and as one with too few rights.
func testDiagnose(t *testing.T, client kubernetes.Interface) {
	g, ctx, folder := NewWithT(t), t.Context(), t.TempDir()
	report, snapshots := filepath.Join(folder, "report.json"), filepath.Join(folder, "snapshots")
	// A proof can come before the kubelet has put the cause in the pod's status, which is all there is without events.
	// Its first try may also fail only on its own cache, so the time-out covers a second.
	finish(t, 0, "run", "hook-needs-secret", "--engines", "helm4,argocd", "--patient", "--timeout", "30s", "--keep", "always", "--snapshots", snapshots, "--report-json", report)
	runs := readReport(t, report).Runs
	g.Expect(runs).To(HaveLen(2))
	cause := MatchRegexp(`hook-needs-later-resource\s+\(error\)`)
	for _, run := range runs {
		for _, suffix := range []string{".1.json", ".1.no-events.json"} {
			g.Expect(finish(t, 1, "diagnose", "--from", filepath.Join(snapshots, run.Scenario+"."+run.Engine+suffix))).To(cause)
		}
	}

	var role rbacv1.ClusterRole
	text, err := os.ReadFile("../../../docs/examples/diagnose-role.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.UnmarshalStrict(text, &role)).To(Succeed())
	g.Expect(client.RbacV1().ClusterRoles().Create(ctx, &role, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	namespace := runs[0].Namespace
	g.Expect(runs[0].Engine).To(Equal("helm4"))
	diagnose := func(role string) string {
		return finish(t, 1, "diagnose", "-n", namespace, "--timeout", "1s", "--kubeconfig", kubeconfigFor(t, client, namespace, role), "--report-json", report)
	}
	g.Expect(diagnose(role.Name)).To(And(cause, Not(ContainSubstring("could-not-see"))))

	// Kubernetes's view role may not read Secrets, and so not Helm's record.
	session := start(t, "diagnose", "-n", namespace, "--kubeconfig", kubeconfigFor(t, client, namespace, "view"))
	g.Eventually(session, patience).Should(gexec.Exit(2))
	g.Expect(strings.Fields(string(session.Err.Contents()))).To(ContainElements("cannot", "tell", "secrets"))
	g.Expect(readReport(t, report).Runs).To(ConsistOf(HaveField("Steps", ConsistOf(HaveField("Reality", result.Unhealthy)))))

	g.Expect(client.RbacV1().ClusterRoles().Delete(ctx, role.Name, metav1.DeleteOptions{})).To(Succeed())
	for _, run := range runs {
		g.Expect(client.CoreV1().Namespaces().Delete(ctx, run.Namespace, metav1.DeleteOptions{})).To(Succeed())
	}
}

// kubeconfigFor makes an account that has a ClusterRole in one namespace.
func kubeconfigFor(t *testing.T, client kubernetes.Interface, namespace, role string) string {
	g, ctx, named := NewWithT(t), t.Context(), metav1.ObjectMeta{Name: role}
	accounts := client.CoreV1().ServiceAccounts(namespace)
	g.Expect(accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: named}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(client.RbacV1().RoleBindings(namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: role}},
	}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	token, err := accounts.CreateToken(ctx, role, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	config, err := clientcmd.LoadFromFile(strings.TrimSpace(finish(t, 0, "cluster", "kubeconfig")))
	g.Expect(err).NotTo(HaveOccurred())
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	file := filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(*config, file)).To(Succeed())
	return file
}
