// Package fakeapi is an API server on the loopback interface, for tests of code that makes its own clients, as Helm's SDKs do.
// It stores objects and serves discovery. It has no controllers, no admission and no validation.
package fakeapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
)

// Version is the release of Kubernetes that the server reports.
const Version = "v1.34.0"

// Server is safe for concurrent use.
type Server struct {
	URL string

	mu sync.Mutex
	// objects are held by their paths.
	objects   map[string]*unstructured.Unstructured
	revision  int
	requests  []string
	intercept func(http.ResponseWriter, *http.Request) bool
}

// Start starts a server, which stops when the test ends.
func Start(t testing.TB) *Server {
	s := &Server{objects: map[string]*unstructured.Unstructured{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/version", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, version.Info{GitVersion: Version, Major: "1", Minor: "34"})
	})
	routes.HandleFunc("/openapi/v2", func(http.ResponseWriter, *http.Request) {}) // an empty document allows any object
	s.routeDiscovery(routes)
	routes.HandleFunc("/api/{version}/{rest...}", s.serveObjects)
	routes.HandleFunc("/apis/{group}/{version}/{rest...}", s.serveObjects)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Config reaches the server.
func (s *Server) Config() *rest.Config { return &rest.Config{Host: s.URL} }

// Intercept shows each request to answer first, which reports whether it has answered. Nil ends that.
func (s *Server) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = answer
}

// TakeRequests gives the method and the URI of each request since the last call.
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = nil
	return taken
}

// Object is a copy of the object at a path, such as /api/v1/namespaces/ns/secrets/db, or nil.
func (s *Server) Object(path string) *unstructured.Unstructured {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objects[path].DeepCopy()
}

// Refuse answers with an error, as the API server words it.
func Refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	reply(w, int(status.Code), status)
}

func reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
