package helmsdk

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// Options of the engines that act as Helm's command.
const (
	NoWait = "nowait" // leave out --wait
	Jobs   = "jobs"   // add --wait-for-jobs
	Atomic = "atomic" // add --atomic, which Helm 4 calls --rollback-on-failure
	Force  = "force"  // add --force, which Helm 4 calls --force-replace
	Reuse  = "reuse"  // upgrade with --reuse-values

	Reinstall = "reinstall" // uninstall a release whose upgrade failed, and install it again, as k3s does

	Legacy     = "legacy" // Helm 4: --wait=legacy
	ClientSide = "csa"    // Helm 4: --server-side=false
	ServerSide = "ssa"    // Helm 4: --server-side=true
)

// Helm3Options lists the options that every Helm has.
func Helm3Options() engine.Options {
	return engine.Options{NoWait, Jobs, Atomic, Force, Reuse, Reinstall}
}

// Helm4Options lists those of Helm 4.
func Helm4Options() engine.Options {
	return slices.Concat(Helm3Options(), engine.Options{Legacy, ClientSide, ServerSide})
}

// Exclusive lists the pairs of options that contradict each other, or that Helm refuses.
func Exclusive() [][2]string {
	return [][2]string{{NoWait, Jobs}, {NoWait, Atomic}, {NoWait, Legacy}, {ClientSide, ServerSide}, {Force, ServerSide}, {Atomic, Reinstall}}
}

// ServerSideApply is the value of Helm 4's --server-side. With "auto", an install applies on the server,
// and any later action as the release's last one did. Helm replaces objects only from the client.
func ServerSideApply(options engine.Options) string {
	switch {
	case options.Has(ClientSide) || options.Has(Force):
		return "false"
	case options.Has(ServerSide):
		return "true"
	}
	return "auto"
}
