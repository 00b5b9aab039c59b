package helmcmd

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// proxy is a command's only way to the API server, for one action. Behind it is the transport that an SDK would use,
// so that the command can be cut off, and its warnings and faults are known. The command never gets the cluster's credentials.
type proxy struct {
	server     *http.Server
	kubeconfig clientcmdapi.Config
}

// The certificate is made once, as that takes a tenth of a second. client-go sends a token only over TLS.
var certificate = sync.OnceValues(func() (pair [2][]byte, err error) {
	pair[0], pair[1], err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	return pair, err
})

func startProxy(call helmsdk.Call, waits *waitEnder) (*proxy, error) {
	forward, err := forwarder(call.Getter.Config, waits)
	if err != nil {
		return nil, err
	}
	pair, err := certificate()
	if err != nil {
		return nil, err
	}
	identity, err := tls.X509KeyPair(pair[0], pair[1])
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(call.Work, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	const name = "seatrial"
	token := rand.Text()
	p := &proxy{
		server: &http.Server{
			Handler: requireToken(token, forward), ReadHeaderTimeout: time.Minute, ErrorLog: forward.ErrorLog,
			TLSConfig: &tls.Config{Certificates: []tls.Certificate{identity}, MinVersion: tls.VersionTLS12},
		},
		kubeconfig: clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + listener.Addr().String(), CertificateAuthorityData: pair[0]}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
			Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
			CurrentContext: name,
		},
	}
	go func() { _ = p.server.ServeTLS(listener, "", "") }() // it ends with close
	return p, nil
}

func (p *proxy) writeKubeconfig(path string) error { return clientcmd.WriteToFile(p.kubeconfig, path) }

func (p *proxy) close() { _ = p.server.Close() }

// requireToken keeps other users of this machine out of the cluster.
func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, request)
	})
}

func forwarder(config *rest.Config, waits *waitEnder) (*httputil.ReverseProxy, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	return &httputil.ReverseProxy{
		Transport: kube.Intercept(waits.send)(transport), FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(server)
			request.Out.Header.Del("Authorization")
			request.Out.Header.Del("Accept-Encoding") // the transport reads the answers of errors
		},
		ModifyResponse: func(response *http.Response) error {
			warnings, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning"))
			for _, warning := range warnings {
				config.WarningHandler.HandleWarningHeader(warning.Code, warning.Agent, warning.Text)
			}
			response.Header.Del("Warning")
			return nil
		},
	}, err
}
