// Package kubetest is a cluster in memory, for tests. The real clients reach it through a transport that opens no socket,
// or through a Server.
//
// A Cluster starts no goroutine but one for each open watch, so it works under testing/synctest.
// It validates nothing, and server-side apply replaces all but an object's status and finalizers.
package kubetest

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Version is the version of Kubernetes that the cluster claims to be.
const Version = "v1.35.0"

var serverVersion = version.Info{GitVersion: Version, Major: "1", Minor: "35"}

// Cluster is one store of objects, with the few controllers that a run relies on. It is safe for concurrent use.
type Cluster struct {
	Client *kube.Client

	t testing.TB

	mu      sync.Mutex
	objects map[key]*unstructured.Unstructured
	// changes holds every write. The one at index i made resourceVersion i+1.
	changes []change
	// changed is closed and replaced at each write.
	changed chan struct{}
	refuse  func(Request) error
	mutate  func(*unstructured.Unstructured)
	// sender makes the writes that are under way, and audit has a line for each object that was created.
	sender Sender
	audit  []byte
}

// New makes a cluster that has only the namespaces default and kube-system, and the given ones.
func New(t testing.TB, namespaces ...string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, objects: map[key]*unstructured.Unstructured{}, changed: make(chan struct{})}
	var err error
	c.Client, err = kube.New(&rest.Config{
		Host: "http://kubetest.invalid", ContentConfig: rest.ContentConfig{ContentType: "application/json"},
		// Unlike Transport, this also replaces the dialler of an exec.
		WrapTransport: func(http.RoundTripper) http.RoundTripper { return transport{c} },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range append([]string{"default", "kube-system"}, namespaces...) {
		c.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
	}
	return c
}

// Info describes the cluster as one of seatrial's own.
func (c *Cluster) Info() kube.ClusterInfo {
	c.t.Helper()
	versions, err := c.Client.APIVersions()
	if err != nil {
		c.t.Fatal(err)
	}
	return kube.ClusterInfo{Client: c.Client, Kubernetes: Version, APIVersions: versions}
}

// Refuse has each later request fail with the error that refuse gives for it, if any. Nil ends that.
// The function must not use the cluster.
func (c *Cluster) Refuse(refuse func(Request) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refuse = refuse
}

// Mutate shows mutate each object that a client writes, before it is stored, as a mutating webhook would.
// The function must not use the cluster.
func (c *Cluster) Mutate(mutate func(*unstructured.Unstructured)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mutate = mutate
}

// Put creates an object that is written in YAML, or merges it into the one that is there.
// Its field manager is neither seatrial nor an engine.
func (c *Cluster) Put(namespace, text string) {
	c.t.Helper()
	c.PutAs(Sender{User: Admin, Manager: "kubetest"}, namespace, text)
}

// PutAs is Put by a certain sender.
func (c *Cluster) PutAs(sender Sender, namespace, text string) {
	c.t.Helper()
	body := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), body); err != nil {
		c.t.Errorf("reading %s: %v", text, err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.keyOf(namespace, body.GetKind()+"/"+body.GetName())
	if stored := c.objects[at]; stored != nil {
		body.Object = merge(stored.DeepCopy().Object, body.Object)
	}
	c.sender = sender
	if _, err := c.write(at, body, sender.Manager); err != nil {
		c.t.Errorf("writing %s: %v", text, err)
	}
	c.reconcile()
}

// Get is a copy of the object that is written Kind/name. It is nil if there is none.
func (c *Cluster) Get(namespace, ref string) *unstructured.Unstructured {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[c.keyOf(namespace, ref)].DeepCopy()
}

// Names lists the objects of a kind in a namespace, or in all if that is empty.
func (c *Cluster) Names(namespace, kind string) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, at := range c.keys(c.keyOf(namespace, kind)) {
		names = append(names, at.name)
	}
	return names
}

// keyOf needs c.mu.
func (c *Cluster) keyOf(namespace, ref string) key {
	kindName, name, _ := strings.Cut(ref, "/")
	for _, served := range c.kinds() {
		if served.Kind == kindName {
			return served.key(namespace, name)
		}
	}
	return key{}
}
