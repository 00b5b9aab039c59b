package facts

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PodSet is a live pod, or the pods that a template would make. A template's has only its namespace, labels and ports.
type PodSet struct {
	state.Pod
	// Owner is the object by which the chart's author knows the pods. Rendered is empty if it is not the chart's.
	Owner    timeline.Ref
	Rendered manifest.Object
}

// templatesOf lists the pod templates among rendered objects.
func (s Step) templatesOf(objects manifest.Manifest) (templates []*PodSet) {
	for _, object := range objects {
		if !object.MakesPods() && object.PodSpec() == nil {
			continue
		}
		pods := &PodSet{Owner: object.Ref, Rendered: object}
		pods.Namespace, pods.Labels = s.NamespaceOf(object), object.PodLabels()
		if spec := object.PodSpec(); spec != nil {
			pods.Ports, pods.Probed = PortsOf(*spec)
		}
		templates = append(templates, pods)
	}
	return templates
}

// controllerLabels are those that Kubernetes' controllers add to pods.
var controllerLabels = []string{
	"pod-template-hash", "controller-revision-hash", "pod-template-generation",
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
	"job-name", "controller-uid",
	"batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-completion-index",
}

// authored leaves out the labels that no template has.
func authored(all labels.Set) labels.Set {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, _ string) bool { return slices.Contains(controllerLabels, key) })
	return kept
}

// podIndex finds the pods that a selector takes, without a look at each.
type podIndex struct {
	all     []*PodSet
	byKey   map[string][]*PodSet
	byLabel map[[2]string][]*PodSet
}

func indexPods(all []*PodSet) podIndex {
	index := podIndex{all, map[string][]*PodSet{}, map[[2]string][]*PodSet{}}
	for _, pods := range all {
		for key, value := range pods.Labels {
			label := [2]string{key, value}
			index.byKey[key] = append(index.byKey[key], pods)
			index.byLabel[label] = append(index.byLabel[label], pods)
		}
	}
	return index
}

func (index podIndex) selected(namespace string, selector labels.Selector) []*PodSet {
	candidates := index.all
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		values := r.ValuesUnsorted()
		if len(values) != 1 || r.Operator() != selection.Equals && r.Operator() != selection.In {
			continue
		}
		if having := index.byLabel[[2]string{r.Key(), values[0]}]; len(having) < len(candidates) {
			candidates = having
		}
	}
	return lists.Filter(candidates, func(pods *PodSet) bool {
		return mayBeSame(pods.Namespace, namespace) && selector.Matches(labels.Set(pods.Labels))
	})
}

// resembling lists the pods to compare with a selector that takes none. In a large chart those are a few that share a label or a key.
func (index podIndex) resembling(namespace string, selector labels.Set) []*PodSet {
	const few, forEachLabel = 100, 20
	var candidates []*PodSet
	if len(index.all) <= few {
		candidates = slices.Clone(index.all)
	} else {
		for _, key := range slices.Sorted(maps.Keys(selector)) {
			having := index.byLabel[[2]string{key, selector[key]}]
			if len(having) == 0 {
				having = index.byKey[key]
			}
			candidates = append(candidates, having[:min(forEachLabel, len(having))]...)
		}
	}
	return slices.DeleteFunc(candidates, func(pods *PodSet) bool { return !mayBeSame(pods.Namespace, namespace) })
}
