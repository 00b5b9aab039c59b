package kubetest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Kubeconfig writes a file whose context "test" reaches the server over TLS, without which client-go uses no login.
func (s *Server) Kubeconfig(user *clientcmdapi.AuthInfo) (path string) {
	s.t.Helper()
	secure := httptest.NewTLSServer(http.HandlerFunc(s.serveHTTP))
	s.t.Cleanup(secure.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	path = filepath.Join(s.t.TempDir(), "config")
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: secure.URL, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": user},
	}, path)
	if err != nil {
		s.t.Fatal(err)
	}
	return path
}

// Issuer is an OIDC issuer that accepts each refresh token once.
type Issuer struct {
	url       string
	refreshes atomic.Int64
}

// Issuer starts one on a loopback port.
func (s *Server) Issuer() *Issuer {
	issuer := new(Issuer)
	server := httptest.NewServer(http.HandlerFunc(issuer.serveHTTP))
	s.t.Cleanup(server.Close)
	issuer.url = server.URL
	return issuer
}

// RefreshToken is the only one that is valid now.
func (i *Issuer) RefreshToken() string { return fmt.Sprint("refresh-", i.refreshes.Load()) }

// ExpiredUser must refresh before its first request.
func (i *Issuer) ExpiredUser() *clientcmdapi.AuthInfo {
	return &clientcmdapi.AuthInfo{AuthProvider: &clientcmdapi.AuthProviderConfig{Name: "oidc", Config: map[string]string{
		"idp-issuer-url": i.url, "client-id": "kubectl", "id-token": idToken(-time.Hour), "refresh-token": i.RefreshToken(),
	}}}
}

func idToken(validFor time.Duration) string {
	return "header." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(validFor).Unix())) + ".signature"
}

func (i *Issuer) serveHTTP(w http.ResponseWriter, r *http.Request) {
	answer := map[string]string{"token_endpoint": i.url + "/token"}
	if r.URL.Path == "/token" {
		if r.FormValue("refresh_token") != i.RefreshToken() {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		i.refreshes.Add(1)
		answer = map[string]string{"access_token": "unused", "id_token": idToken(time.Hour), "refresh_token": i.RefreshToken()}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // the client may have left
}
