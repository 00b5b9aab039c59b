package env

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

func loginIn(t *testing.T, path string) map[string]string {
	file, err := clientcmd.LoadFromFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return file.AuthInfos["test"].AuthProvider.Config
}

func TestARunLeavesTheUsersLoginWorking(t *testing.T) {
	g, server := NewWithT(t), kubetest.Serve(t)
	issuer := server.Issuer()
	spent, path := issuer.RefreshToken(), server.Kubeconfig(issuer.ExpiredUser())
	e := open(t, Options{Kubeconfig: path, Context: "test"})
	copied, err := e.Kubeconfig(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loginIn(t, path)["refresh-token"]).To(And(Equal(issuer.RefreshToken()), Not(Equal(spent))))
	g.Expect(loginIn(t, copied)).To(And(HaveKeyWithValue("id-token", loginIn(t, path)["id-token"]), Not(HaveKey("refresh-token"))))
	g.Expect(e.Close(t.Context())).To(Succeed())
}

func TestARefreshTokenIsNotSpentIfTheNextCouldNotBeStored(t *testing.T) {
	g, server := NewWithT(t), kubetest.Serve(t)
	issuer := server.Issuer()
	path := server.Kubeconfig(issuer.ExpiredUser())
	g.Expect(os.WriteFile(path+".lock", nil, 0o600)).To(Succeed())
	g.Expect(open(t, Options{Kubeconfig: path}).Cluster(t.Context(), false)).Error().To(MatchError(ContainSubstring(path + ".lock")))
	g.Expect(loginIn(t, path)["refresh-token"]).To(Equal(issuer.RefreshToken()))
}
