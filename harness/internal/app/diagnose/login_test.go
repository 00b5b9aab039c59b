package diagnose_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
)

func readWith(t *testing.T, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	_, err = live.Read(t.Context(), config, live.Request{Namespace: "prod"})
	return err
}

func TestARefreshLeavesTheKubeconfigWithAValidToken(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	issuer := c.Issuer()
	spent, path := issuer.RefreshToken(), c.Kubeconfig(issuer.ExpiredUser())
	g.Expect(readWith(t, path)).To(Succeed())
	file, err := clientcmd.LoadFromFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(file.AuthInfos["test"].AuthProvider.Config["refresh-token"]).To(And(Equal(issuer.RefreshToken()), Not(Equal(spent))))
}

func plugin(script string) *clientcmdapi.AuthInfo {
	return &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode, Command: "sh", Args: []string{"-c", script},
	}}
}

func TestALoginMayTakeLongerThanARequest(t *testing.T) {
	t.Parallel()
	const slow = `sleep 10.5; echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "late"}}'`
	NewWithT(t).Expect(readWith(t, newCluster(t).Kubeconfig(plugin(slow)))).To(Succeed())
}

func TestALoginThatFailsIsNotBlamedOnTheCluster(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	g.Expect(readWith(t, c.Kubeconfig(plugin("exit 3")))).To(MatchError(And(HavePrefix("cannot log in"), ContainSubstring("exit code 3"))))
	g.Expect(c.TakeRequests()).To(BeEmpty())
}
