package cluster

import (
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/http/httpproxy"
)

func clearProxy(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
}

func TestNoProxyNoSettings(t *testing.T) {
	clearProxy(t)
	t.Setenv("NO_PROXY", "example.com")
	NewWithT(t).Expect((&Cluster{}).ProxyEnv()).To(BeNil())
}

func TestClusterAddressesBypassTheProxy(t *testing.T) {
	g := NewWithT(t)
	clearProxy(t)
	t.Setenv("https_proxy", "http://proxy.example.com:3128")
	t.Setenv("NO_PROXY", "intranet.example.com")
	env := map[string]string{}
	for _, variable := range (&Cluster{name: "trial", record: record{NodeIP: "172.18.0.2"}}).ProxyEnv() {
		env[variable.Name] = variable.Value
	}
	g.Expect(env).NotTo(HaveKey("HTTP_PROXY"))

	// This is the rule that the controllers, as Go programs, apply.
	proxyFor := (&httpproxy.Config{HTTPSProxy: env["HTTPS_PROXY"], NoProxy: env["no_proxy"]}).ProxyFunc()
	for _, host := range []string{
		"10.96.0.1:443", "10.244.3.7", "172.18.0.2:6443", "trial-control-plane", "charts.seatrial.svc",
		"charts.seatrial.svc.cluster.local", "charts.seatrial.svc.cluster.local.", "argocd-repo-server:8081", "argocd-redis", "intranet.example.com",
	} {
		g.Expect(proxyFor(&url.URL{Scheme: "https", Host: host})).To(BeNil(), host)
	}
	g.Expect(proxyFor(&url.URL{Scheme: "https", Host: "charts.example.com"})).To(HaveField("Host", "proxy.example.com:3128"))
}
