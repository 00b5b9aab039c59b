package facts

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/timeline"
)

// HandOver is what is known of a release that an engine has taken over from another, in that step and in its later ones.
type HandOver struct {
	// From and To name the engines, for messages alone.
	From string `json:"from"`
	To   string `json:"to"`
	// FormerManagers are the field managers of the engines that have had the release, the latest first. Manager is that of To.
	FormerManagers []string `json:"formerManagers,omitempty"`
	Manager        string   `json:"manager,omitempty"`
	// Kept lists the fields that this step took out of the chart, and that stayed in the live objects.
	Kept []KeptFields `json:"kept,omitempty"`

	// Now marks the step that takes the release over. The fields below are set only there.
	Now bool `json:"now,omitempty"`
	// Installs marks an engine that finds no release in Helm's storage, and so installs over the objects.
	Installs bool `json:"installs,omitempty"`
	// LosesLookup and RunsInstallHooks mark what this step does, and would not have done under the former engine.
	LosesLookup      bool `json:"losesLookup,omitempty"`
	RunsInstallHooks bool `json:"runsInstallHooks,omitempty"`
	// LosesInventory marks an engine that does not learn which objects the former one had deployed, and would have pruned.
	LosesInventory bool `json:"losesInventory,omitempty"`
	// KeepsFields marks an engine that is known not to remove a field which the former one has set.
	KeepsFields bool `json:"keepsFields,omitempty"`
	// PodTemplates has an entry for each workload whose pods the former engine is known to leave alone on a redeploy.
	PodTemplates map[timeline.Ref]TemplateChange `json:"podTemplates,omitempty"`
	// Shared lists the objects whose fields a former manager holds together with one that applies on the server.
	Shared []Holder `json:"shared,omitempty"`
	// Refusal is what Helm said before it was told to take ownership.
	Refusal string `json:"refusal,omitempty"`
}

// TemplateChange is what our own renderings tell of a workload's pod template in a hand-over.
type TemplateChange struct {
	// ByChart marks a template that the former engine would have changed in this step too.
	ByChart bool `json:"byChart,omitempty"`
	// ByEngine lists the fields that the two engines render differently from one chart.
	ByEngine []string `json:"byEngine,omitempty"`
}

// Holder is a former engine's field manager on one live object.
type Holder struct {
	Object timeline.Ref `json:"object"`
	// Resource and Namespace are the object's, as kubectl takes them.
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Manager   string `json:"manager"`
	// Entry is the manager's place in metadata.managedFields.
	Entry int `json:"entry"`
}

// KeptFields are fields of one object that a former manager holds.
type KeptFields struct {
	Holder
	// Paths are for people. Pointers are for a JSON patch, in its order.
	Paths    []string `json:"paths"`
	Pointers []string `json:"pointers"`
}

// TakesOver reports whether the engine takes the release over from another in this step.
func (e Evidence) TakesOver() bool { return e.HandOver != nil && e.HandOver.Now }

// Interruption is what is known of an operation that was killed: the first try of this step, or one on a live release.
type Interruption struct {
	// OfInstall marks a first install, in place of an upgrade.
	OfInstall bool `json:"ofInstall,omitempty"`
	// Pending is the revision that it left in Helm's storage, if that kept the engine from trying again.
	Pending *Pending `json:"pending,omitempty"`
	// Refusal is what the engine said to the second try. The step's claim is then that of a third, made after the release was freed.
	Refusal string `json:"refusal,omitempty"`
	// NotFreed is the engine's message, if the command that frees the release did not succeed.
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

// RollbackTo is the revision whose restoring frees the release. It is zero for an install, which only an uninstall undoes.
func (p Pending) RollbackTo() int {
	if p.Status == "pending-install" {
		return 0
	}
	return cmp.Or(p.Deployed, p.Revision-1)
}
