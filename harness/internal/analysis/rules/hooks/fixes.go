package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// adoptionCost follows the advice to make an ordinary resource of a hook that stays in the cluster.
const adoptionCost = "Helm adopts the one in an existing release only with --take-ownership."

// ownCopyFix is for a hook that needs an ordinary resource while that does not exist.
// It advises a copy only where one would do the same job.
func ownCopyFix(e facts.Step, hook, needed manifest.Object) string {
	move := plainJobFix(e, hook, "")
	if e.Action == result.Uninstall {
		move = fmt.Sprintf("make %s a pre-delete hook, which runs while %s still exists. Argo CD runs those from 3.3.",
			hook.Ref, needed.Ref)
	}
	switch {
	case needed.Ref.Kind() == "PersistentVolumeClaim":
		return move + " A copy of the claim would be another volume."
	case len(needed.Random) > 0:
		return fmt.Sprintf("%s A copy of %s would get another random value.", move, needed.Ref)
	}
	fix := fmt.Sprintf("give the hook its own copy, under another name, as a %s hook of lower weight.", rules.HookOf(hook))
	if grants := grantsTo(e, needed.Ref, hook, e.Order.IsOrdinary); len(grants) > 0 {
		fix += fmt.Sprintf(" Copy %s in the same way, or the new account has no permissions.", rules.Few(grants))
	}
	return fix
}

// plainJobFix is rules.PlainJobFix, with what else has to change along with the hook.
func plainJobFix(e facts.Step, hook manifest.Object, awaited string) string {
	fix := rules.PlainJobFix(hook, awaited)
	if needed := hooksNeededBy(e, hook); len(needed) > 0 {
		fix += fmt.Sprintf(" The Job also needs an ordinary resource in place of each hook that it uses: %s.", rules.Few(needed))
	}
	return fix
}

// waveFix moves the needed object forward, unless that has needs of its own, which could then come too late.
func waveFix(e facts.Step, waiter, needed manifest.Object) string {
	if needed.PodSpec() == nil && needed.Ref.Kind() != "Service" {
		return fmt.Sprintf("set %s: \"%d\" on %s.", manifest.SyncWave, waiter.Wave, needed.Ref)
	}
	wave := needed.Wave
	for _, backend := range e.Backends().Of(needed.Ref).Workloads() {
		wave = max(wave, backend.Wave)
	}
	return fmt.Sprintf("set %s: \"%d\" on %s, so that it comes after %s. Move whatever waits for %[3]s along with it.",
		manifest.SyncWave, wave+1, waiter.Ref, needed.Ref)
}

// hooksNeededBy lists the hooks that an object's pods need, with those that give its account permissions.
func hooksNeededBy(e facts.Step, user manifest.Object) (needed []timeline.Ref) {
	for _, ref := range user.Needs {
		if slices.ContainsFunc(e.Forms(ref), e.Order.IsHook) {
			needed = append(needed, ref)
		}
		needed = append(needed, grantsTo(e, ref, user, e.Order.IsHook)...)
	}
	return needed
}

// grantsTo lists the bindings that name a ServiceAccount of a user, and their roles, as far as they pass the test.
func grantsTo(e facts.Step, account timeline.Ref, user manifest.Object, keep func(manifest.Object) bool) (grants []timeline.Ref) {
	for _, binding := range e.Grants().Naming(account, user) {
		if !keep(binding.Object) {
			continue
		}
		grants = append(grants, binding.Ref)
		if slices.ContainsFunc(e.Forms(binding.Role.Ref), keep) {
			grants = append(grants, binding.Role.Ref)
		}
	}
	return grants
}
