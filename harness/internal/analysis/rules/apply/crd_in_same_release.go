package apply

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// notEstablished is how Argo CD ends a wave if it sees a CRD in the moment before the API server serves it.
const notEstablished = "CRD is not established"

func crdInSameRelease() rules.Rule {
	return rules.Rule{
		ID: "crd-in-same-release", Severity: result.Error,
		Cause:   "The chart has both a CRD and a resource of that kind, and the engine needed the kind before the CRD was installed.",
		Engines: "Helm and Flux, which look up every kind in templates/ before they create anything. Argo CD applies the CRD first, and fails only now and then, when the API server is slow to serve it.",
		Fix: "install the CRD from a chart of its own, or move it to crds/. If a release already has it in templates/, " +
			"first add helm.sh/resource-policy: keep, or the move deletes the CRD and all its resources.",
		Find: func(e facts.Step) []rules.Finding {
			if e.Claim != result.Failed || !unknownKind.MatchString(e.Message) && !strings.Contains(e.Message, notEstablished) {
				return nil
			}
			var found []rules.Finding
			told := map[timeline.Ref]bool{}
			for _, resource := range e.Manifest {
				crd, defined := e.Manifest.Definition(resource)
				// Helm installs crds/ before all else, but only once.
				cameFirst := crd.FromCRDs && e.Action == result.Install && !e.Order.ByWave
				if defined && !cameFirst && !told[crd.Ref] && wasUnknown(e, resource, crd) {
					f := rules.About(including([]timeline.Ref{resource.Ref, crd.Ref}, e.NamedIn(e.Message)...)...).Quoting(e.Message)
					found, told[crd.Ref] = append(found, explainEarlyResource(e, f, resource, crd, e.Events.Has(crd.Ref, timeline.Created))), true
				}
			}
			return found
		},
		Predict: foreseeEarlyResources,
	}
}

func foreseeEarlyResources(p facts.Prediction) (found []rules.Finding) {
	if !p.Deploys() || p.Order.ByWave { // a sync puts a CRD ahead of whatever needs it
		return nil
	}
	defined, served := p.Manifest.Definitions(), slices.Concat(p.Previous, p.Leftovers, p.Supplied).Definitions()
	told := map[timeline.Ref]bool{}
	for _, resource := range p.Applied() {
		if resource.Body == nil {
			continue
		}
		kind := resource.Body.GroupVersionKind()
		crd, inChart := defined[kind]
		if _, known := served[kind]; known || !inChart || told[crd.Ref] || resource.FromCRDs {
			continue
		}
		// A hook's kind is looked up only when its turn comes.
		crdFirst := p.Order.IsHook(resource) && p.Order.Awaits(crd, resource, p.Action)
		if crd.FromCRDs && (p.Action == result.Install || p.Semantics.CRDs != lifecycle.SkipCRDs) || !crd.FromCRDs && crdFirst && !p.Semantics.CachesKinds {
			continue
		}
		f := rules.About(resource.Ref, crd.Ref).At(resource.Ref, "kind").At(crd.Ref, "")
		found, told[crd.Ref] = append(found, explainEarlyResource(p.Step, f, resource, crd, crdFirst)), true
	}
	return found
}

// wasUnknown reports whether the engine missed this object's kind, and in a version that the chart does define.
func wasUnknown(e facts.Step, o, crd manifest.Object) bool {
	kind := o.Body.GroupVersionKind()
	missed := regexp.MustCompile(fmt.Sprintf(`for kind \\?"%[2]s\\?"|could not find %[1]s/%[2]s for`, regexp.QuoteMeta(kind.Group), regexp.QuoteMeta(kind.Kind)))
	named := missed.MatchString(e.Message) || slices.Contains(e.NamedIn(e.Message), o.Ref) || strings.Contains(e.Message, crd.Ref.Name()+": "+notEstablished)
	return named && isUnwritten(e, o.Ref) && slices.Contains(e.Manifest.APIVersions(), o.Body.GetAPIVersion()+"/"+kind.Kind)
}

func explainEarlyResource(e facts.Step, f rules.Finding, resource, crd manifest.Object, crdFirst bool) rules.Finding {
	f = f.Say("%s needs %s, which is part of the same release.", facts.At(resource), facts.At(crd))
	switch {
	case e.Order.ByWave:
		return f.Say("The API server did not serve that kind yet when the sync needed it.").
			WithFix("do not put the resource in an earlier hook or wave than the CRD. Let the sync retry, with syncPolicy.retry, or install the CRD from an Application of its own.")
	case crd.FromCRDs:
		return f.Say("This %s does not install the CRD: Helm reads crds/ only on the first install.", e.Action).
			WithFix("apply the CRD before the upgrade, with kubectl apply --server-side or from a chart of its own.")
	case e.Order.Phase(resource, e.Action) == lifecycle.Post && crdFirst:
		return f.Say("The resource is a hook that runs after the CRD is created, but the engine still uses the list of kinds that it read before.").
			WithFix("under Flux, set persistentClient: false on the HelmRelease. Or install the CRD from a chart of its own.")
	case e.Order.IsHook(resource):
		return f.Say("The resource is a %s hook, and the engine needs its kind before it knows the CRD.", rules.HookOf(resource))
	}
	return f.Say("Helm looks up the kind of every object in templates/ before it creates any of them, so the CRD comes too late.")
}
