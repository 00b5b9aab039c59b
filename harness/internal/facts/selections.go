package facts

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Selection is what the label selector of a budget, a network policy or a monitor takes among the chart's objects.
type Selection struct {
	Field    string
	Selector labels.Selector
	// OfServices marks a selector of Services. Any other is of pods, and takes the objects that make them.
	OfServices bool
	Selected   manifest.Manifest
	// Nearest is set if nothing is selected: it has the most of the labels asked for, and at least half. NearestLabels are its own.
	Nearest       manifest.Object
	NearestLabels labels.Set

	asked labels.Set
}

// selectorFields gives the field under spec, by Kind.group.
var selectorFields = map[string]string{
	"PodDisruptionBudget.policy":           "selector",
	"NetworkPolicy.networking.k8s.io":      "podSelector",
	"PodMonitor.monitoring.coreos.com":     "selector",
	"ServiceMonitor.monitoring.coreos.com": "selector",
}

// SelectionOf reports false for an object that has no valid selector, or whose selector is for what the chart does not render.
func (e Step) SelectionOf(o manifest.Object) (Selection, bool) {
	s := manifest.Once(o, writtenSelection)
	if s.Selector == nil || e.Backends().operated {
		return Selection{}, false
	}
	candidates := e.selectable(o, s.OfServices)
	if s.Selected = lists.Filter(candidates, s.takes); len(s.Selected) > 0 {
		return s, true
	}
	most := max((len(s.asked)+1)/2-1, 0)
	for _, candidate := range candidates {
		given := labelsOf(candidate, s.OfServices)
		if shared := sharedLabels(s.asked, given); shared > most && e.mayBeMeant(candidate, o) {
			s.Nearest, s.NearestLabels, most = candidate, given, shared
		}
	}
	return s, s.NearestLabels != nil
}

// writtenSelection has no selector for an object that has none, an invalid one or one that takes everything.
func writtenSelection(o manifest.Object) Selection {
	if o.Body == nil {
		return Selection{}
	}
	field, selects := selectorFields[o.Body.GroupVersionKind().GroupKind().String()]
	var written metav1.LabelSelector
	if !selects || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Mapping("spec", field), &written) != nil {
		return Selection{}
	}
	written.MatchLabels = authored(written.MatchLabels)
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil || selector.Empty() {
		return Selection{}
	}
	return Selection{Field: "spec." + field, Selector: selector, OfServices: o.Ref.Kind() == "ServiceMonitor", asked: written.MatchLabels}
}

func (s Selection) takes(candidate manifest.Object) bool {
	return s.Selector != nil && s.Selector.Matches(labelsOf(candidate, s.OfServices))
}

// mayBeMeant holds for a candidate that is named like the selecting object, and that no other of its kind takes.
// Charts commonly leave the budget or the policy of a component that is switched off, and that does no harm.
func (e Step) mayBeMeant(candidate, selecting manifest.Object) bool {
	a, b := candidate.Ref.Name(), selecting.Ref.Name()
	isTaken := slices.ContainsFunc(e.ofKind(selecting.Ref.Kind()), func(other manifest.Object) bool {
		return manifest.Once(other, writtenSelection).takes(candidate)
	})
	return !isTaken && (a == b || oneAffixApart(a, b))
}

// selectable lists the candidates in the namespaces in which an object selects.
func (e Step) selectable(o manifest.Object, ofServices bool) manifest.Manifest {
	candidates := e.ofKind("Service")
	if !ofServices {
		candidates = once(e, "pod makers", func() manifest.Manifest {
			return lists.Filter(slices.Concat(e.Manifest, e.Supplied), manifest.Object.MakesPods)
		})
	}
	among := o.Mapping("spec", "namespaceSelector")
	namespaces, _ := among["matchNames"].([]any)
	if len(namespaces) == 0 {
		namespaces = []any{e.NamespaceOf(o)}
	}
	return lists.Filter(candidates, func(candidate manifest.Object) bool {
		return among["any"] == true || slices.Contains(namespaces, any(e.NamespaceOf(candidate)))
	})
}

func labelsOf(o manifest.Object, isService bool) labels.Set {
	if isService {
		return o.Body.GetLabels()
	}
	return o.PodLabels()
}

func sharedLabels(wanted, given labels.Set) (shared int) {
	for key, value := range wanted {
		if given[key] == value {
			shared++
		}
	}
	return shared
}

// PortNames lists those of the selected Services, or of the selected pods.
func (s Selection) PortNames() (names []string) {
	for _, o := range s.Selected {
		ports, _ := o.Mapping("spec")["ports"].([]any)
		for _, port := range ports {
			entry, _ := port.(map[string]any)
			name, _ := entry["name"].(string)
			names = append(names, name)
		}
		for _, container := range o.Containers() {
			for _, port := range container.Ports {
				names = append(names, port.Name)
			}
		}
	}
	return lists.Filter(lists.Unique(names), func(name string) bool { return name != "" })
}

// ScrapedPorts lists the names of the ports that a monitor's endpoints ask for, and the path of that list.
func ScrapedPorts(monitor manifest.Object) (names []string, field string) {
	field = "endpoints"
	if monitor.Ref.Kind() == "PodMonitor" {
		field = "podMetricsEndpoints"
	}
	endpoints, _ := monitor.Mapping("spec")[field].([]any)
	for _, endpoint := range endpoints {
		entry, _ := endpoint.(map[string]any)
		if name, named := entry["port"].(string); named {
			names = append(names, name)
		}
	}
	return names, "spec." + field
}
