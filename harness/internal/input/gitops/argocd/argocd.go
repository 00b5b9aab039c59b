// Package argocd finds the releases that Argo CD would make of a set of objects. It never looks at a destination's cluster.
package argocd

import (
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
)

const group = schema.ArgoGroup

// Limits, which only Applications that make each other without end can reach.
const (
	maxDepth        = 20
	maxApplications = 10_000
)

// Options say what the repository does not.
type Options struct {
	// Cluster is the one that cluster generators find. It is nil if the user has described none.
	Cluster *Cluster
	// Loader and Capabilities are for the charts that render Applications.
	Loader       release.Loader
	Capabilities chart.Capabilities
	// Sees, unless it is nil, gives the Capabilities under an Application's settings.
	Sees func(chart.Settings, chart.Capabilities) chart.Capabilities
}

type resolver struct {
	Options
	workspace *checkout.Workspace
	releases  []*release.Release
	// objects are what sources other than charts apply.
	objects []checkout.Object
	// made are the Applications of ApplicationSets.
	made  []checkout.Object
	seen  map[string][]checkout.Object
	count int
	// homes marks the namespaces that hold Argo CD's own settings or projects.
	homes map[string]bool
}

// Defines reports whether an object leads to releases. One that only patches another does not.
func Defines(o checkout.Object) bool {
	spec, _ := o.Object["spec"].(map[string]any)
	return o.Is(group, "Application") && (o.Text("spec", "source", "repoURL") != "" || spec["sources"] != nil || spec["sourceHydrator"] != nil) ||
		o.Is(group, "ApplicationSet") && spec["generators"] != nil
}

// Resolve follows the Applications and ApplicationSets among the objects.
// It gives the releases, the plain objects that would be applied, and the Applications that ApplicationSets make.
func Resolve(ctx context.Context, w *checkout.Workspace, given []checkout.Object, options Options) (_ []*release.Release, applied, made []checkout.Object) {
	r := &resolver{Options: options, workspace: w, seen: map[string][]checkout.Object{}, homes: map[string]bool{}}
	r.follow(ctx, given, 0)
	neighbors := release.NewNeighbors(slices.Concat(given, r.objects))
	for _, found := range r.releases {
		found.Neighbors = neighbors
	}
	return r.releases, r.objects, r.made
}

func (r *resolver) follow(ctx context.Context, objects []checkout.Object, depth int) {
	for _, object := range objects {
		if object.Is(group, "AppProject") || object.Is("", "ConfigMap") && object.GetName() == "argocd-cm" {
			r.homes[object.GetNamespace()] = true
		}
	}
	for _, object := range objects {
		isSet := object.Is(group, "ApplicationSet")
		if !isSet && !object.Is(group, "Application") || ctx.Err() != nil || r.count > maxApplications || !r.isNew(object) {
			continue
		}
		r.count++
		switch mistake := r.workspace.Check(object); {
		case mistake != nil:
			r.fail(object, mistake)
		case depth > maxDepth || r.count > maxApplications:
			r.fail(object, errors.New("it and other Applications keep making more of each other"))
		case isSet:
			applications, err := r.expand(ctx, object)
			if err != nil {
				r.fail(object, err)
			}
			object.Own(applications)
			r.made = append(r.made, applications...)
			r.follow(ctx, applications, depth+1)
		default:
			first := len(r.objects)
			applied := r.application(ctx, object)
			object.Own(applied)
			object.Own(r.objects[first:])
			r.follow(ctx, applied, depth+1)
		}
	}
}

// isNew is false for a definition that has been followed already, as one that manages itself is.
func (r *resolver) isNew(object checkout.Object) bool {
	key := object.String()
	if slices.ContainsFunc(r.seen[key], func(other checkout.Object) bool {
		isSame := reflect.DeepEqual(other.Object["spec"], object.Object["spec"])
		return isSame && (other.File == object.File || len(schema.Check(object.Object)) == 0)
	}) {
		return false
	}
	r.seen[key] = append(r.seen[key], object)
	// What an Application makes of a file replaces the file as it was applied by hand.
	r.releases = slices.DeleteFunc(r.releases, func(other *release.Release) bool {
		return other.Definition.String() == key && other.Definition.File == object.File && len(other.Definition.Trail) == 0
	})
	return true
}

// instanceName has the namespace before the name, for an Application outside Argo CD's own. No definition says which that is.
func (r *resolver) instanceName(application checkout.Object) string {
	namespace := application.GetNamespace()
	if namespace == "" || r.homes[namespace] || usualHome.MatchString(namespace) {
		return application.GetName()
	}
	return namespace + "_" + application.GetName()
}

var usualHome = regexp.MustCompile(`^(argo-?cd(-system)?|argo|(openshift-)?gitops)$`)

func (r *resolver) fail(definition checkout.Object, problem error) {
	r.releases = append(r.releases, release.Unresolved(release.ArgoCD, definition, problem))
}
