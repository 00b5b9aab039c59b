// Package flux finds the releases that Flux would make of a set of objects.
package flux

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Limits, which only Kustomizations that make each other without end can reach.
const (
	maxRebuilds = 4
	maxDepth    = 40
)

// Options say what the repository does not.
type Options struct {
	// Vars go over the variables of substituteFrom.
	Vars map[string]string
	// ByArgoCD marks objects that Argo CD applies, in which nothing substitutes variables.
	ByArgoCD bool
	// Gates are those that the repository gives Flux's controllers.
	Gates Gates
	// Unapplied looks for an object that no Kustomization applies among the repository's files. It may be nil.
	Unapplied func(name string, matches func(checkout.Object) bool, near string, isSource bool) (checkout.Object, bool)
}

// cluster holds what has been applied so far.
type cluster struct {
	Options
	workspace *checkout.Workspace
	// given are the objects that were applied by hand.
	given  []checkout.Object
	builds []*build
	// These find them by name, so that a repository takes time in step with its size. holders has the builds with an object of that name.
	givenByName           map[string][]checkout.Object
	buildsByName, holders map[string][]*build
	// folders holds the files of each ExternalArtifact, and secrets the values of variables from Secrets.
	folders map[string]string
	secrets []string
}

// build is a Kustomization or a ResourceSet, and what it applies.
type build struct {
	definition checkout.Object
	// owner is nil for one that was given.
	owner *build
	// place is its index among the builds.
	place          int
	mayApplyItself bool
	depth          int
	times          int
	current        bool
	objects        []checkout.Object
	byName         ByName
	problem        error
}

// IsKustomization reports whether an object is Flux's Kustomization.
func IsKustomization(o checkout.Object) bool { return o.Is(schema.KustomizeGroup, "Kustomization") }

// Defines reports whether an object leads to releases. One that only patches another does not.
func Defines(o checkout.Object) bool {
	spec, _ := o.Object["spec"].(map[string]any)
	chartSource := o.Text("spec", "chart", "spec", "sourceRef", "name") + o.Text("spec", "chart", "spec", "url")
	return o.Is(schema.HelmGroup, "HelmRelease") && (chartSource != "" || spec["chartRef"] != nil) ||
		IsKustomization(o) && spec["sourceRef"] != nil || makesReleases(o)
}

// Resolve follows the Kustomizations among the objects. It gives the releases, and every object that would be applied.
func Resolve(ctx context.Context, w *checkout.Workspace, given []checkout.Object, options Options) (releases []*release.Release, applied []checkout.Object) {
	c := &cluster{Options: options, workspace: w, given: given, folders: map[string]string{}}
	c.givenByName, c.buildsByName, c.holders = ByName{}.Add(given), map[string][]*build{}, map[string][]*build{}
	c.learn(given, nil)
	for next := c.next(); next != nil && ctx.Err() == nil; next = c.next() {
		next.current = true
		if next.times++; next.times > maxRebuilds || next.depth > maxDepth {
			next.problem = errors.New("it and other Kustomizations keep redefining each other")
			c.store(next, nil)
			continue
		}
		var objects []checkout.Object
		if isResourceSet(next.definition) {
			objects, next.problem = c.expand(next.definition)
		} else {
			objects, next.problem = c.apply(ctx, next.definition)
		}
		next.definition.Own(objects)
		c.store(next, objects)
		c.learn(objects, next)
	}
	applied = c.applied()
	for _, b := range c.builds {
		if b.problem != nil && (IsKustomization(b.definition) || makesReleases(b.definition)) {
			releases = append(releases, release.Unresolved(release.Flux, b.definition, b.problem))
		}
	}
	neighbors := release.NewNeighbors(applied)
	var helmReleases []*release.Release
	for _, object := range applied {
		if object.Is(schema.HelmGroup, "HelmRelease") {
			helmReleases = append(helmReleases, c.helmRelease(ctx, object, neighbors))
		}
	}
	link(helmReleases)
	return append(releases, helmReleases...), applied
}

// learn notes the Kustomizations and ResourceSets among the objects. One that is known already is built again if it has changed.
func (c *cluster) learn(objects []checkout.Object, owner *build) {
	for _, object := range objects {
		if !IsKustomization(object) && !isResourceSet(object) {
			continue
		}
		b, isKnown := lists.First(c.buildsByName[object.GetName()], func(b *build) bool {
			known := b.definition
			return known.ID() == object.ID() && (remoteCluster(b.owner) == remoteCluster(owner) || b.owner == nil) ||
				b.owner == nil && known.File == object.File && known.String() == object.String()
		})
		switch {
		case !isKnown:
			b = &build{place: len(c.builds)}
			if owner != nil {
				b.depth = owner.depth + 1
			}
			c.builds, c.buildsByName[object.GetName()] = append(c.builds, b), append(c.buildsByName[object.GetName()], b)
		case b.definition.ID() == object.ID() && reflect.DeepEqual(b.definition.Object["spec"], object.Object["spec"]):
			continue
		}
		b.definition, b.owner, b.current = object, owner, false
		b.mayApplyItself = c.mayApplyItself(b)
	}
}

// remoteCluster tells apart the clusters to which Kustomizations apply their objects. It is empty for Flux's own.
func remoteCluster(b *build) string {
	if b == nil {
		return ""
	}
	return b.definition.Text("spec", "kubeConfig", "secretRef", "name") + b.definition.Text("spec", "kubeConfig", "configMapRef", "name")
}

// next prefers a Kustomization that applies its own file, since it may change the others, and then one that has all that it refers to.
func (c *cluster) next() *build {
	for _, isFirst := range []func(*build) bool{
		func(b *build) bool { return b.mayApplyItself }, c.hasInputs, func(b *build) bool { return isResourceSet(b.definition) }, func(*build) bool { return true },
	} {
		if b, found := lists.First(c.builds, func(b *build) bool { return !b.current && isFirst(b) }); found {
			return b
		}
	}
	return nil
}

func (c *cluster) mayApplyItself(b *build) bool {
	if b.owner != nil && b.owner != b || isResourceSet(b.definition) {
		return false
	}
	folder, err := checkout.Join(c.workspace.Root, c.workspace.Root, b.definition.Text("spec", "path"))
	return err == nil && slices.ContainsFunc(b.definition.Below(), func(file string) bool { return checkout.Within(folder, file) })
}

// applied lists each object once. A given one gives way to what a Kustomization makes of its file.
func (c *cluster) applied() (objects []checkout.Object) {
	rebuilt, seen := map[string]bool{}, map[string][]checkout.Object{}
	add := func(object checkout.Object) {
		if !slices.ContainsFunc(seen[object.ID()], func(other checkout.Object) bool { return reflect.DeepEqual(other.Object, object.Object) }) {
			objects, seen[object.ID()] = append(objects, object), append(seen[object.ID()], object)
		}
	}
	for _, b := range c.builds {
		for _, object := range b.objects {
			rebuilt[object.File] = rebuilt[object.File] || IsKustomization(b.definition)
			add(object)
		}
	}
	for _, object := range c.given {
		if !rebuilt[object.File] {
			add(c.withVariables(object))
		}
	}
	return objects
}
