package evidence

import "github.com/seatrial/seatrial/harness/timeline"

// HandOver is what is known of a release that an engine has taken over from another, in that step and in its later deployments.
type HandOver struct {
	// From and To name the engines, for messages alone.
	From string `json:"from"`
	To   string `json:"to"`
	// Now marks the step that takes the release over.
	Now       bool   `json:"now,omitempty"`
	Release   string `json:"release"`
	Namespace string `json:"namespace"`

	// LosesLookup and RunsInstallHooks mark what this step does, and would not have done under the former engine.
	LosesLookup      bool `json:"losesLookup,omitempty"`
	RunsInstallHooks bool `json:"runsInstallHooks,omitempty"`
	// Intended lists the fields of each workload that the former engine would have changed in this step too, random ones aside.
	Intended map[timeline.Ref][]string `json:"intended,omitempty"`
	// Refusal is what Helm said before it was told to take ownership.
	Refusal string `json:"refusal,omitempty"`
	// Records counts the Secrets of Helm's storage that are left under an engine which does not use them.
	Records int `json:"records,omitempty"`
	// Shared lists the objects in which a former manager still holds fields of the chart, beside one that applies on the server.
	Shared []Holder `json:"shared,omitempty"`
	// Held lists the fields that this step took out of the chart, and that stayed in the live object.
	Held []HeldField `json:"held,omitempty"`
}

// Holder is a field manager of an object.
type Holder struct {
	Object  timeline.Ref `json:"object"`
	Manager string       `json:"manager"`
}

// HeldField is a field that a former manager holds.
type HeldField struct {
	Holder
	// Path is for people, and Pointer is the JSON pointer into the live object.
	Path    string `json:"path"`
	Pointer string `json:"pointer"`
	// Resource and Namespace are the object's, as kubectl takes them.
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
}

// TakesOver reports whether the engine takes the release over from another in this step.
func (e Evidence) TakesOver() bool { return e.HandOver != nil && e.HandOver.Now }

// Interruption is what is known of an operation that was killed: the first try of this step, or one on a live release.
type Interruption struct {
	// Simulated says what stood for the kill, under an engine whose controller other runs share.
	Simulated string `json:"simulated,omitempty"`
	// Pending is the revision that it left in Helm's storage. It is nil for an engine that keeps none.
	Pending *Pending `json:"pending,omitempty"`
	// Freed marks a release that seatrial has rolled back and upgraded again. NotFreed is the engine's message if that failed.
	Freed    bool   `json:"freed,omitempty"`
	NotFreed string `json:"notFreed,omitempty"`
}

// Pending is the latest revision of a release, if its status is pending-install, pending-upgrade or pending-rollback.
type Pending struct {
	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	Status    string `json:"status"`
	Revision  int    `json:"revision"`
	// Deployed is the latest revision that was deployed, or zero.
	Deployed int `json:"deployed,omitempty"`
	// Age is the number of seconds for which a live release has been pending.
	Age float64 `json:"age,omitempty"`
}

func (h *HandOver) mapText(change func(string) string) *HandOver {
	if h == nil {
		return nil
	}
	changed := *h
	changed.Refusal = change(h.Refusal)
	return &changed
}

func (i *Interruption) mapText(change func(string) string) *Interruption {
	if i == nil {
		return nil
	}
	changed := *i
	changed.NotFreed = change(i.NotFreed)
	return &changed
}
