package kubetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
)

// Server is a cluster on the loopback interface, for code that makes its own clients, as Helm's SDKs do.
// It does not work under testing/synctest.
type Server struct {
	*Cluster
	URL string

	mu        sync.Mutex
	requests  []string
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Serve starts a new cluster that also has the given namespaces. It stops when the test ends.
func Serve(t testing.TB, namespaces ...string) *Server {
	t.Helper()
	s := &Server{Cluster: New(t, namespaces...)}
	server := httptest.NewServer(http.HandlerFunc(s.serveHTTP))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Config reaches the server.
func (s *Server) Config() *rest.Config { return &rest.Config{Host: s.URL} }

// Intercept shows each HTTP request to answer first, which reports whether it has answered. Nil ends that.
func (s *Server) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = answer
}

// TakeRequests gives the method and the URI of each request to URL since the last call.
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = nil
	return taken
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	intercept := s.intercept
	s.mu.Unlock()
	if intercept != nil && intercept(w, r) {
		return
	}
	proxy := httputil.ReverseProxy{
		Transport: transport{s.Cluster}, Rewrite: func(*httputil.ProxyRequest) {},
		FlushInterval: -1, // a client waits for the header of a watch, which may have no event yet
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { WriteError(w, err) },
	}
	proxy.ServeHTTP(w, r)
}

// WriteError answers with an error, as the API server words it.
func WriteError(w http.ResponseWriter, err error) {
	status := statusOf(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // the client may have left
}
