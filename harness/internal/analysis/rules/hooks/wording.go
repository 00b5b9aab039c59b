package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// aboutNeed starts a finding that points at a pod's reference, and at what it leads to. A need that was observed blocks.
func aboutNeed(need facts.Need) rules.Finding {
	f := rules.About(need.User.Ref, need.Ref).At(need.User.Ref, need.Field).At(need.Ref, "")
	if need.Indirect {
		f = f.And(need.Supply.Ref).At(need.Supply.Ref, "")
	}
	if len(need.Reports) > 0 {
		f = f.Blocking().Citing(need.Reports[:1])
	}
	return f
}

// sayMaker says how an indirect supply is bound up with the need.
func sayMaker(f rules.Finding, need facts.Need) rules.Finding {
	switch {
	case !need.Indirect:
		return f
	case facts.SecretMadeOf(need.Supply.Object) != "":
		return f.Say("A controller makes that Secret from %s.", need.Supply.Ref)
	}
	return f.Say("%s is given that name, and may write it.", need.Supply.Ref)
}

// sayNeed starts a finding with the need, and its maker if it has one.
func sayNeed(need facts.Need) rules.Finding {
	return sayMaker(aboutNeed(need).Say("%s needs %s.", facts.At(need.User.Object), need.Ref), need)
}

// doubted lowers a prediction to a warning where the pod may start all the same.
func doubted(f rules.Finding, need facts.Need) rules.Finding {
	switch {
	case need.PullSecret:
		return f.Say("It is an image pull secret, so the pod starts only if the node can pull the image without it.").Unsettled()
	case need.Indirect:
		return f.Unsettled()
	}
	return f
}

// hookField is the annotation that makes an object a hook for the engine.
func hookField(order lifecycle.Order, o manifest.Object) string {
	if len(o.HelmHooks) == 0 || order.ReadsArgoHooks && len(o.ArgoHooks) > 0 {
		return "metadata.annotations." + manifest.ArgoHook
	}
	return "metadata.annotations." + manifest.HelmHook
}

// aboutHook starts a finding that points at the annotation of a hook.
func aboutHook(e facts.Step, hook manifest.Object) rules.Finding {
	return rules.About(hook.Ref).At(hook.Ref, hookField(e.Order, hook))
}

// isAHook is the clause that many findings begin with.
func isAHook(hook manifest.Object) string {
	return facts.At(hook) + " is a " + rules.HookOf(hook) + " hook"
}

// sayFirstSync explains a hook that Helm would not run so early in an install.
func sayFirstSync(e facts.Step, f rules.Finding, hook manifest.Object) rules.Finding {
	isEarly := e.Order.Phase(hook, e.Action) != lifecycle.HelmOrder().Phase(hook, e.Action)
	if e.Action == result.Install && e.Order.RerunsInstallHooks && isEarly && len(hook.ArgoHooks) == 0 {
		f = f.Say("Argo CD runs upgrade hooks on every sync, including the first.")
	}
	return f
}
