package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var objectLeftBehind = rules.Rule{
	ID: "object-left-behind", Severity: result.Info, Varies: "a warning if the chart did not ask for it",
	Cause:   "An object still exists after an uninstall, or after it was removed from the chart. Usually it has the keep policy, is a hook, or came from crds/.",
	Engines: "All. Argo CD deletes hooks together with the Application, but Helm and Flux leave them.",
	Fix:     "find out why the engine did not delete it. Delete it by hand only if nothing needs it, or the data in it.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Claim != result.Succeeded {
			return
		}
		var kept, hooks, crds, others manifest.Manifest
		for _, c := range e.Changes().Departed {
			switch object := c.Old; {
			case !e.Live.Has(object.Ref), object.IsTest(): // a test stays, so that its log can be read
			case facts.IsCRD(c.Ref) && (object.FromCRDs || object.Keep || e.Order.NeverDeletesCRDs):
				crds = append(crds, object)
			case object.Keep, object.FromCRDs:
				kept = append(kept, object)
			case e.Order.IsHook(object):
				hooks = append(hooks, object)
			default:
				others = append(others, object)
			}
		}
		report(aboutAny(keptAsAsked(e, kept))...)
		hooksLeft(e, hooks, report)
		report(aboutAny(crdsLeft(crds), leftInPlace(e, others, "").As(result.Warning))...)
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Semantics.StoresRelease {
			return
		}
		// Keeping an object at an uninstall is what the policy is for, and needs no word. One that leaves the chart is easily forgotten.
		if p.Action != result.Uninstall {
			kept := departed(p.Changes(), func(c *facts.Change) bool { return c.Old.Keep && !p.Order.IsHook(c.Old) })
			report(aboutAny(keptAsAsked(p.Step, kept))...)
			return
		}
		standing := p.Standing()
		hooks := p.Where(func(o manifest.Object) bool {
			_, stands := standing[o.Ref]
			if p.Order.Phase(o, p.Action) != lifecycle.Never {
				stands = !slices.Contains(o.DeletePolicies, "hook-succeeded")
			}
			return stands && p.Order.IsHook(o) && !o.IsTest() && !o.Keep
		})
		hooksLeft(p.Step, hooks, report)
	},
}

// aboutAny leaves out the findings that have no object.
func aboutAny(found ...rules.Finding) []rules.Finding {
	return slices.DeleteFunc(found, func(f rules.Finding) bool { return len(f.Objects) == 0 })
}

func leftInPlace(e facts.Step, objects manifest.Manifest, why string) rules.Finding {
	return rules.About(objects.Refs()...).Citing(facts.Having(e.Events, timeline.Claimed)).
		Say("This %s leaves %s in place%s.", e.Action, rules.Few(objects.Refs()), why)
}

func keptAsAsked(e facts.Step, kept manifest.Manifest) rules.Finding {
	return leftInPlace(e, kept, ", as the chart asks").WithFix("none, if that is what you want.")
}

func crdsLeft(crds manifest.Manifest) rules.Finding {
	f := rules.About(crds.Refs()...).WithFix("none.")
	if len(f.Objects) == 1 {
		return f.Say("1 CRD stays in the cluster, by design.")
	}
	return f.Say("%d CRDs stay in the cluster, by design.", len(f.Objects))
}

// hooksLeft advises a delete policy only for the hooks that nothing needs once their own phase is over.
func hooksLeft(e facts.Step, hooks manifest.Manifest, report rules.Report) {
	if len(hooks) == 0 {
		return
	}
	var disposable, used, running, rest, users manifest.Manifest
	chart := e.Dependents(hooks)
	for _, hook := range hooks {
		all := chart.Of(hook)
		later := slices.DeleteFunc(slices.Clone(all), func(user manifest.Object) bool {
			return e.Action == result.Uninstall && runsOnlyWith(e.Order, user, hook)
		})
		switch {
		case manifest.IsWorkload(hook.Ref):
			running = append(running, hook)
		case len(later) > 0:
			used, users = append(used, hook), append(users, later...)
		case e.Action == result.Uninstall && (manifest.RunsToEnd(hook.Ref) || onlyServesPods(hook) && !hook.LookedUp && slices.ContainsFunc(all, runsToEnd)):
			disposable = append(disposable, hook)
		default:
			rest = append(rest, hook)
		}
	}
	const why = ", because only a delete policy removes a hook"
	inUse := leftInPlace(e, used, why).Say("The chart still needs that after the hook has run, for %s.", rules.Few(users.Refs())).
		WithFix("delete it by hand after an uninstall. Do not give it a delete policy, which would remove it while it is in use.")
	if all := rules.List(users.Refs()); all != rules.Few(users.Refs()) {
		inUse = inUse.Quoting("All that need it: " + all + ".")
	}
	// Naming any policy turns off the default one, without which a failed hook blocks the next attempt.
	needless := leftInPlace(e, disposable, why).WithFix("set helm.sh/hook-delete-policy to before-hook-creation,hook-succeeded. " +
		"Nothing in the chart needs it after its hook has run.")
	others := leftInPlace(e, rest, why).WithFix("delete it by hand when nothing needs it, or the data in it, any more.")
	workloads := leftInPlace(e, running, why).As(result.Warning).Say("Its pods go on running.").
		WithFix("make it an ordinary resource, and have what needs it wait for it. Or move it into a release of its own.")
	report(aboutAny(workloads, needless, inUse, others)...)
}

// runsOnlyWith reports whether user is a hook that is done when the phases of hook are. Engines apply hook-succeeded only then.
func runsOnlyWith(order lifecycle.Order, user, hook manifest.Object) bool {
	within := func(some, all []string) bool { return len(lists.Common(some, all)) == len(some) }
	return order.IsHook(user) && (runsToEnd(user) || onlyServesPods(user)) && within(user.HelmHooks, hook.HelmHooks) && within(user.ArgoHooks, hook.ArgoHooks)
}

func runsToEnd(o manifest.Object) bool { return manifest.RunsToEnd(o.Ref) }

// onlyServesPods holds for kinds that do nothing by themselves, unlike a claim, a Service or a webhook.
func onlyServesPods(o manifest.Object) bool {
	return slices.Contains([]string{"ConfigMap", "Secret", "ServiceAccount", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"}, o.Ref.Kind())
}
