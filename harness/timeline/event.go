// Package timeline holds what happened in the cluster during a step, and queries on it.
package timeline

import (
	"path"
	"strings"
)

// Ref names an object as "Kind/name". In a query the name may hold the wildcards * and ?.
// Where a run has two objects of one kind and name, it adds what tells them apart: "Kind/namespace/name", or "Kind.group/name".
type Ref string

// NewRef joins a kind and a name.
func NewRef(kind, name string) Ref { return Ref(kind + "/" + name) }

// Kind is the object's kind, without any group.
func (r Ref) Kind() string {
	kind, _, _, _ := r.parts()
	return kind
}

// Name is the object's name, without any namespace.
func (r Ref) Name() string {
	_, _, _, name := r.parts()
	return name
}

func (r Ref) parts() (kind, group, namespace, name string) {
	kind, name, _ = strings.Cut(string(r), "/")
	kind, group, _ = strings.Cut(kind, ".")
	if before, after, found := strings.Cut(name, "/"); found {
		namespace, name = before, after
	}
	return kind, group, namespace, name
}

// Matches reports whether r, read as a pattern, covers other.
// A pattern with a wildcard in its name covers every namespace and group, unless it gives one.
func (r Ref) Matches(other Ref) bool {
	if _, group, namespace, name := r.parts(); group+namespace == "" && strings.ContainsAny(name, "*?[") {
		other = NewRef(other.Kind(), other.Name())
	}
	matched, err := path.Match(string(r), string(other))
	return err == nil && matched
}

// Verb says what happened to an object.
type Verb string

// The verbs of a timeline. Later releases may add more.
const (
	Created   Verb = "created"
	Changed   Verb = "changed" // its content, not its status or metadata; also when created anew with other content
	Deleted   Verb = "deleted"
	Started   Verb = "started" // a container began to run; for a Job, its first one
	Completed Verb = "completed"
	Failed    Verb = "failed"
	Ready     Verb = "ready"
	Unready   Verb = "unready"
	Rolled    Verb = "rolled"  // a workload made a pod from another template than before
	Waiting   Verb = "waiting" // a container cannot start, for the event's reason
	Restarted Verb = "restarted"
	Warned    Verb = "warned"  // Kubernetes gave a warning event
	Logged    Verb = "logged"  // the message is the end of a container's log
	Claimed   Verb = "claimed" // the engine gave its claim, which is the event's reason
)

// Event is one thing that happened to one object.
type Event struct {
	// Seconds is when the event was seen, counted from the start of the run.
	Seconds float64 `json:"seconds"`
	// ResourceVersion orders events. On a cluster with one etcd it orders all writes.
	ResourceVersion uint64 `json:"resourceVersion"`
	Object          Ref    `json:"object"`
	Verb            Verb   `json:"verb"`
	// Owner is the object at the top of Object's chain of controllers, if it has any.
	Owner     Ref    `json:"owner,omitempty"`
	Container string `json:"container,omitempty"`
	// Hook is the object's hook annotation, if it has one.
	Hook string `json:"hook,omitempty"`
	// Again marks a Created or Started that an earlier object of the same name had too.
	Again bool `json:"again,omitempty"`
	// Manager is the field manager behind a Created or Changed.
	Manager string `json:"manager,omitempty"`
	// Fields lists the first few paths that a Changed touched, such as spec.replicas. It never holds a value.
	Fields []string `json:"fields,omitempty"`
	// Needs lists, when a pod is created, the objects that it cannot start without.
	Needs []Ref `json:"needs,omitempty"`
	// Missing lists those of Needs that did not exist at that moment.
	Missing []Ref  `json:"missing,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Subject is the object that the event is about for a chart's author: the owner, else the object.
func (e Event) Subject() Ref {
	if e.Owner != "" {
		return e.Owner
	}
	return e.Object
}

// ByEngine reports whether the event is a write by Helm, Flux or Argo CD.
func (e Event) ByEngine() bool {
	return e.Manager == "helm" || e.Manager == "helm-controller" || e.Manager == "argocd-controller"
}

// String tells the event in one line, without its time.
func (e Event) String() string {
	text := string(e.Object)
	if e.Container != "" {
		text += " [" + e.Container + "]"
	}
	text += " " + string(e.Verb)
	if e.Hook != "" && e.Verb == Created {
		text += " (" + e.Hook + " hook)"
	}
	if e.Verb == Changed && e.Manager != "" {
		text += " by " + e.Manager
	}
	for _, detail := range []string{strings.Join(e.Fields, ", "), e.Reason, e.Message} {
		if detail != "" {
			text += ": " + strings.Join(strings.Fields(detail), " ")
		}
	}
	return text
}
