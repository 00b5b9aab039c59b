package facts

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Record is the engine's own record of a live release. Such a step began when the engine's latest attempt did.
type Record struct {
	// Object is what holds the record: Release/name for Helm, else the HelmRelease or the Application.
	Object timeline.Ref `json:"object"`
	// Namespace is that of Object.
	Namespace string `json:"namespace"`
	// Revision and Status are those of Helm's latest stored revision.
	Revision int            `json:"revision,omitempty"`
	Status   RevisionStatus `json:"status,omitempty"`
	// LastDeployed is the latest revision that went well, or zero.
	LastDeployed int `json:"lastDeployed,omitempty"`
	// Abandoned says why the helm command behind a pending revision is known to have ended.
	// It is empty while that command may still be at work.
	Abandoned string `json:"abandoned,omitempty"`

	// Holds are the states of the record that keep the wanted release from being deployed.
	Holds []Hold `json:"holds,omitempty"`
	// Unseen says what could not be read, and why. Nothing may be concluded from the absence of such things.
	Unseen []string `json:"unseen,omitempty"`
	// Unread lists the objects of the manifest that could not be read.
	Unread []timeline.Ref `json:"unread,omitempty"`
	// Partial marks a release of which too little could be seen to call it healthy, and Remote one that is in another cluster.
	Partial bool `json:"partial,omitempty"`
	Remote  bool `json:"remote,omitempty"`
	// Unclaimed marks a release that is known only by its objects, because the record itself could not be read.
	Unclaimed bool `json:"unclaimed,omitempty"`
	// ByCommand marks a release that only the helm command acts on.
	ByCommand bool `json:"byCommand,omitempty"`
	// TooEarly marks a release that is not healthy, and may still become so in time.
	TooEarly bool `json:"tooEarly,omitempty"`
}

// RevisionStatus is as helm status prints it, such as pending-upgrade.
type RevisionStatus string

// The statuses that rules ask for.
const (
	RevisionFailed      RevisionStatus = "failed"
	RevisionUninstalled RevisionStatus = "uninstalled"
)

// IsPending reports whether an install, an upgrade or a rollback is under way, or was killed.
func (s RevisionStatus) IsPending() bool { return strings.HasPrefix(string(s), "pending-") }

// Hold is one such state, with the controller's words for it.
type Hold struct {
	Kind    HoldKind `json:"kind"`
	Message string   `json:"message,omitempty"`
}

// HoldKind says what keeps an engine from deploying.
type HoldKind string

// The kinds of hold.
const (
	Suspended          HoldKind = "suspended"
	RetriesExhausted   HoldKind = "retries-exhausted"
	SourceNotReady     HoldKind = "source-not-ready"
	DependencyNotReady HoldKind = "dependency-not-ready"
	// RolledBack is a failed upgrade that the engine has undone by itself.
	RolledBack HoldKind = "rolled-back"
	// NotReconciled is a spec that the controller has not acted on.
	NotReconciled HoldKind = "not-reconciled"
	// SyncRunning is an operation of Argo CD that has not ended, and AwaitsSync an Application with objects that no sync has created.
	SyncRunning HoldKind = "sync-running"
	AwaitsSync  HoldKind = "awaits-sync"
)

// IsUnread reports whether an object of a live release could not be read.
func (e Evidence) IsUnread(ref timeline.Ref) bool {
	return e.Record != nil && slices.Contains(e.Record.Unread, ref)
}

// Held finds a hold of a live release. It reports false for a step that was watched, which has no record.
func (r *Record) Held(kind HoldKind) (Hold, bool) {
	if r == nil {
		return Hold{}, false
	}
	return lists.First(r.Holds, func(hold Hold) bool { return hold.Kind == kind })
}
