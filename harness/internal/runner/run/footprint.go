package run

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// clusterRights is held by each run whose pods may write outside its namespaces, so that what appears there has one author.
	clusterRights timeline.Ref = "Cluster/rights"
	// largeShare of the cluster's room is enough to keep another run's pods pending.
	largeShare = 0.25
)

// Footprint is what a run holds outside a namespace of its own.
type Footprint struct {
	// Objects are its cluster-scoped objects, the namespaces that it names, and its ports on a node. Two runs that share one must take turns.
	Objects []timeline.Ref
	// Alone marks a run that could fail the requests of any other.
	Alone bool
	// Share is the part of the cluster's free processors or memory that its pods ask for.
	Share float64
}

// HasCRDs reports whether the run changes the API itself.
func (f Footprint) HasCRDs() bool { return f.holds("CustomResourceDefinition") }

// Lingers reports whether the run is in the way of the next until its namespaces have gone.
func (f Footprint) Lingers() bool {
	return f.holds("Namespace", "NodePort", "HostPort") || f.Share > largeShare
}

func (f Footprint) holds(kinds ...string) bool {
	return slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { return slices.Contains(kinds, ref.Kind()) })
}

// Overlaps reports whether two runs would fight over an object.
func (f Footprint) Overlaps(other Footprint) bool {
	return slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { return slices.Contains(other.Objects, ref) })
}

func (r *Run) footprint() Footprint {
	f := Footprint{Alone: r.opaque || slices.ContainsFunc(r.everyObject(), facts.Intercepts)}
	for _, object := range r.clusterObjects() {
		f.Objects = append(f.Objects, manifest.Short(object.Ref)) // as every run names it
	}
	for _, namespace := range r.namespaces {
		if namespace != r.id {
			f.Objects = append(f.Objects, timeline.NewRef("Namespace", namespace))
		}
	}
	for _, object := range r.everyObject() {
		f.Objects = append(f.Objects, facts.NodePortsOf(object)...)
	}
	if r.Script.StandIn {
		return f
	}
	if f.holds("ClusterRoleBinding") {
		f.Objects = append(f.Objects, clusterRights)
	}
	for resource, room := range r.Cluster.Room {
		requests := map[timeline.Ref]int64{}
		for _, object := range r.everyObject() {
			requests[object.Ref] = facts.RequestOf(object, resource)
		}
		for _, request := range requests {
			const withSurge = 2
			f.Share += withSurge * float64(request) / float64(max(room, 1))
		}
	}
	return f
}

// isClusterScoped is false for a kind that the cluster does not serve yet: its objects go with their CRD.
func (r *Run) isClusterScoped(object manifest.Object) bool {
	kind := object.Body.GroupVersionKind()
	if !slices.Contains(r.Cluster.APIVersions, kind.GroupVersion().String()+"/"+kind.Kind) {
		return false
	}
	resource, err := r.Cluster.Client.ResourceOf(kind.GroupKind())
	return err == nil && !resource.Namespaced
}

func (r *Run) clusterObjects() manifest.Manifest {
	var objects manifest.Manifest
	for _, object := range r.everyObject() {
		if _, listed := objects.Find(object.Ref); !listed && object.Ref.Name() != "" && r.isClusterScoped(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// namedNamespaces lists the run's own first.
func (r *Run) namedNamespaces() []string {
	names := []string{r.Namespace}
	add := func(name string) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, step := range r.Script.Steps {
		add(step.Namespace)
	}
	for _, object := range r.everyObject() {
		if !r.isClusterScoped(object) {
			add(object.Body.GetNamespace())
		}
	}
	return names
}
