package kube

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestAKubeconfigMayUseOIDC(t *testing.T) {
	provider := &clientcmdapi.AuthProviderConfig{Name: "oidc", Config: map[string]string{"idp-issuer-url": "https://127.0.0.1:1", "client-id": "kubectl"}}
	NewWithT(t).Expect(New(&rest.Config{Host: "https://127.0.0.1:1", AuthProvider: provider})).Error().NotTo(HaveOccurred())
}
