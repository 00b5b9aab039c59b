package lifecycle

import "github.com/seatrial/seatrial/harness/internal/manifest"

// Semantics is what an engine, with its version and options, does with a chart. It is known with no cluster.
// Each engine gives its own, so that no prediction needs to know an engine's name.
type Semantics struct {
	Order Order

	// Helm4 marks an engine that renders with Helm 4, and not with Helm 3.
	Helm4 bool
	// AlwaysInstalls marks an engine that renders every deployment as an install of revision 1.
	AlwaysInstalls bool
	// AddsBuildMetadata marks an engine that adds + and a digest to the chart's version.
	AddsBuildMetadata bool

	Wait Wait
	// WaitsForJobs marks an engine that waits for the ordinary Jobs to complete.
	WaitsForJobs bool
	// ServerSideApply marks an engine that applies on the server. The others patch from the client.
	ServerSideApply bool
	// Manager is the field manager under which the engine writes.
	Manager string
	// ForcesConflicts marks an engine whose server-side apply takes a field from another manager.
	ForcesConflicts bool
	// Succeeds is the manager, if any, whose writes from the client the engine makes its own before it applies on the server.
	Succeeds string
	// SucceedsLastApplied marks an engine that does so afterwards with each manager of kubectl's last-applied-configuration.
	SucceedsLastApplied bool
	// KeepsApplyMethod marks an engine that goes on patching from the client if the stored release was applied so.
	KeepsApplyMethod bool
	// Replaces marks an engine that replaces objects in place of patching them.
	Replaces bool
	// KeepsLastApplied marks an engine that copies each object into an annotation of it.
	KeepsLastApplied bool
	// StoresRelease marks an engine that keeps the chart and its manifest in one Secret.
	StoresRelease bool
	// ReusesValues marks an engine whose upgrade keeps all values of the stored release, its chart's defaults too.
	ReusesValues bool
	// Reinstalls marks an engine that answers a failed upgrade with an uninstall and an install.
	Reinstalls bool
	// Prunes marks an engine that deletes what a new manifest lacks.
	Prunes bool
	// PrunesKept marks an engine that does so in spite of helm.sh/resource-policy: keep.
	PrunesKept bool
	// TakesOwnership marks an engine that takes over an object which exists outside the release.
	TakesOwnership bool
	// Kustomizes marks an engine that passes every template's output, hooks too, through Kustomize.
	Kustomizes bool
	// CachesKinds marks an engine that does not learn of the kinds that a step's own templates add.
	CachesKinds bool
	// SkipsUnchanged marks an engine that does nothing while the chart's version and the values stay the same.
	SkipsUnchanged bool
	// SyncsOnDiff marks an engine that deploys only when an ordinary resource differs, so that a change to hooks alone starts nothing.
	SyncsOnDiff bool
	// PollsStatus marks an engine that polls with a waiter of its own, to which a vanished or a suspended Job is done.
	PollsStatus bool
	// SelfHeals marks an engine that restores by itself what differs from the manifest.
	SelfHeals bool
	CRDs      CRDPolicy

	// NamesHooks marks an engine that gives a hook with only a generateName a name itself.
	NamesHooks bool
	// ReconcilesRBAC marks an engine that runs kubectl auth reconcile before it patches from the client.
	ReconcilesRBAC bool
	// AlwaysReconcilesRBAC marks one that does so before a server-side apply or a replace too.
	AlwaysReconcilesRBAC bool
	// DiffsOnServer marks an engine that compares a live object with the answer to a dry run, which has the server's defaults.
	DiffsOnServer bool
	// Ignores, if set, lists the paths of an object that the engine leaves out when it compares. It takes the release's namespace.
	Ignores func(o manifest.Object, namespace string) []string
	// IgnoresManager, set with Ignores, reports whether it also leaves out what a field manager has set in an object.
	IgnoresManager func(o manifest.Object, namespace, manager string) bool
	// KeepsIgnored marks an engine that applies the live values at the ignored paths.
	KeepsIgnored bool
}

// RollsBack reports whether a rollback restores a stored revision and runs its hooks. Other engines deploy the earlier chart anew.
func (s Semantics) RollsBack() bool { return s.StoresRelease && !s.SkipsUnchanged }

// RunsTests reports whether the engine has an action that runs test hooks.
func (s Semantics) RunsTests() bool { return s.StoresRelease }

// SortsWebhooksEarly reports whether the engine creates a webhook configuration ahead of every custom resource of the release.
// Helm 3 knows neither kind, and orders them by the alphabet.
func (s Semantics) SortsWebhooksEarly() bool { return s.usesHelm4Actions() }

// RefusesBothNames reports whether the engine refuses a new ordinary resource that has a name and a generateName.
func (s Semantics) RefusesBothNames() bool { return s.usesHelm4Actions() }

// InstallsUnnamed reports whether an install can create an ordinary resource that has only a generateName.
// Flux cannot, since it passes those through Kustomize.
func (s Semantics) InstallsUnnamed() bool { return s.usesHelm4Actions() && !s.SkipsUnchanged }

// usesHelm4Actions holds for an engine that installs and upgrades with Helm 4's code, and does not only render with it.
func (s Semantics) usesHelm4Actions() bool { return s.Helm4 && s.StoresRelease }

// Wait is how an engine decides that a deployment is ready.
type Wait string

// The kinds of wait.
const (
	NoWait     Wait = ""
	LegacyWait Wait = "legacy"  // Helm 3's, which counts maxUnavailable as ready
	StatusWait Wait = "kstatus" // Helm 4's and Flux's
	HealthWait Wait = "health"  // Argo CD's
)

// CRDPolicy is what an upgrade does with the crds/ folder.
type CRDPolicy string

// The policies for CRDs.
const (
	SkipCRDs    CRDPolicy = ""        // only an install creates them
	CreateCRDs  CRDPolicy = "create"  // new ones are created, and none is changed
	ReplaceCRDs CRDPolicy = "replace" // they are created and changed, and none is deleted
	ManageCRDs  CRDPolicy = "manage"  // they are objects like any other
)
