// Package live reads releases from somebody's cluster, whichever engine has them, and makes of each the evidence
// that a run would have gathered. It only reads.
package live

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Format names the version of a snapshot's JSON.
const Format = "seatrial-snapshot/1"

// defaultTimeout is that of Helm and of Flux. Argo CD has none.
const defaultTimeout = 5 * time.Minute

// Snapshot is some releases, and the objects around them, at one moment. One that Read gives holds Secrets' values:
// only what has been through Secrets or Redacted may leave the process.
type Snapshot struct {
	Format     string    `json:"format"`
	Context    string    `json:"context"`
	Kubernetes string    `json:"kubernetes"`
	Taken      time.Time `json:"taken"`
	Limits     Limits    `json:"limits"`
	Notes      []string  `json:"notes,omitempty"`

	Releases []*Release                   `json:"releases"`
	Objects  []*unstructured.Unstructured `json:"objects"`
	// Logs are by observe.LogSource's key.
	Logs map[string]string `json:"logs,omitempty"`
	Gaps []gap             `json:"gaps,omitempty"`
	// ClusterScoped and Unserved list kinds of the releases' objects, as Kind.group.
	ClusterScoped []string `json:"clusterScoped,omitempty"`
	Unserved      []string `json:"unserved,omitempty"`
	// ClusterIPs are those of all Services. They are read only if a container times out on an address.
	ClusterIPs []string `json:"clusterIPs,omitempty"`

	secrets *redact.Redactor
}

// Secrets knows the credentials that were seen. A snapshot from a file has none.
func (s *Snapshot) Secrets() *redact.Redactor { return cmp.Or(s.secrets, new(redact.Redactor)) }

// Limits say how long a wait may last before it counts as stuck.
type Limits struct {
	Timeout  time.Duration `json:"timeout,omitempty" flag:"timeout" help:"Call a wait stuck after this long. The default is a HelmRelease's own time-out, or else 300s."`
	Patience time.Duration `json:"patience,omitempty" flag:"patience" help:"Call a wait stuck after this long with no progress, if a finding explains it. The default is 15s if every unready pod has failed or cannot start, 60s if the engine has reported success, or else off."`
}

// gap is a list that the cluster refused, or failed to give.
type gap struct {
	// Kind is written Kind.group. Namespace is empty for a list across the cluster.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	// What names it for a reader, with the reason.
	What string `json:"what"`
}

// gapIn finds why the objects of a kind in a namespace are not known.
func gapIn(gaps []gap, kind schema.GroupKind, namespace string) (gap, bool) {
	for _, g := range gaps {
		if g.Kind == kind.String() && (g.Namespace == "" || g.Namespace == namespace) {
			return g, true
		}
	}
	return gap{}, false
}

func (s *Snapshot) isClusterScoped(kind schema.GroupKind) bool {
	return slices.Contains(s.ClusterScoped, kind.String())
}

// Release is what an engine's own record says of its latest attempt. It holds none of the release's values.
type Release struct {
	Engine engine.Family `json:"engine"`
	// Name is Helm's name for it, and Namespace the one that its objects go to.
	Name      string       `json:"name"`
	Namespace string       `json:"namespace"`
	Chart     string       `json:"chart,omitempty"`
	Record    facts.Record `json:"record"`

	Action  result.Action `json:"action"`
	Claim   result.Claim  `json:"claim,omitempty"`
	Message string        `json:"message,omitempty"`
	// Undone marks a failed attempt that was rolled back, or that may not have got as far as the objects.
	Undone bool `json:"undone,omitempty"`
	// Began is when the attempt did. Changed is when the engine gave its claim, or else began its current wait.
	Began   time.Time     `json:"began"`
	Changed time.Time     `json:"changed"`
	Timeout time.Duration `json:"timeout,omitempty"`

	Manifest savedManifest `json:"manifest,omitempty"`
	Previous savedManifest `json:"previous,omitempty"`
	Hooks    []hookRun     `json:"hooks,omitempty"`
	// Reconfigured has the paths that the attempt changed in ConfigMaps and Secrets which running pods had read, or failing ones use.
	Reconfigured map[timeline.Ref][]string `json:"reconfigured,omitempty"`
	// Unlogged says why logs of its pods are lacking.
	Unlogged []string `json:"unlogged,omitempty"`

	// Concluded is set in a file, if the result rests on a Secret's value and so cannot be had from the file's objects.
	Concluded *result.Run `json:"concluded,omitempty"`

	// storage is the namespace of Helm's Secrets.
	storage string
	// adopt gives the manifest from the live objects, for a release whose own cannot be read. It then needs kinds listed.
	adopt  func(*Index) manifest.Manifest
	listed []manifest.Identity
}

// hookRun is the engine's record of a hook that it has run in this attempt.
type hookRun struct {
	Object manifest.Identity `json:"object"`
	// Ending is Completed, Failed, or empty if the engine has not seen it end.
	Ending  timeline.Verb `json:"ending,omitempty"`
	Started time.Time     `json:"started"`
	Ended   time.Time     `json:"ended,omitzero"`
}

// Title is the name of the release's run: that of the object which holds its record.
func (r *Release) Title() string { return r.Record.Namespace + "/" + r.Record.Object.Name() }

func (r *Release) hold(kind facts.HoldKind, message string) {
	r.Record.Holds = append(r.Record.Holds, facts.Hold{Kind: kind, Message: message})
}

// identities lists the objects that the engine's record names. Those of a kind without namespaces may still have one.
func (r *Release) identities() []manifest.Identity {
	ids := slices.Clone(r.listed)
	for _, object := range slices.Concat(r.Manifest, r.Previous) {
		id := manifest.IdentityOf(object.Body)
		id.Namespace = cmp.Or(id.Namespace, r.Namespace)
		ids = append(ids, id)
	}
	return ids
}

// namespaces lists the release's own first.
func (r *Release) namespaces() []string {
	names := []string{r.Namespace}
	for _, id := range r.identities() {
		names = including(names, cmp.Or(id.Namespace, r.Namespace))
	}
	return names
}

func including[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

var (
	podKind        = schema.GroupKind{Kind: "Pod"}
	namespaceKind  = schema.GroupKind{Kind: "Namespace"}
	eventKind      = schema.GroupKind{Kind: "Event"}
	secretKind     = schema.GroupKind{Kind: "Secret"}
	configMapKind  = schema.GroupKind{Kind: "ConfigMap"}
	serviceKind    = schema.GroupKind{Kind: "Service"}
	replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	jobKind        = schema.GroupKind{Group: "batch", Kind: "Job"}
	crdKind        = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// coreKinds are listed for every release, since its pods can need or wait for them without the chart holding any.
func coreKinds() []schema.GroupKind {
	return []schema.GroupKind{
		podKind, eventKind, secretKind, configMapKind, serviceKind, replicaSetKind, jobKind, {Kind: "ServiceAccount"}, {Kind: "PersistentVolumeClaim"},
		{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	}
}
