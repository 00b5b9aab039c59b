package flux

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// reference names an object that a definition needs.
type reference struct{ Kind, Namespace, Name string }

func (r reference) String() string { return r.Kind + "/" + r.Name }

// from gives a reference the namespace of the object that holds it, unless it has its own.
func (r reference) from(holder checkout.Object) reference {
	r.Namespace = cmp.Or(r.Namespace, holder.GetNamespace())
	return r
}

func (r reference) isData() bool { return r.Kind == "ConfigMap" || r.Kind == "Secret" }

// matches lets a missing namespace stand for any: whoever applies the object will give it one.
func (r reference) matches(o checkout.Object) bool {
	if r.Namespace != "" && o.GetNamespace() != "" && o.GetNamespace() != r.Namespace {
		return false
	}
	if r.isData() {
		kind, name := o.Makes()
		return kind == r.Kind && name == r.Name || r.means(o)
	}
	if r.Kind == "ExternalArtifact" && o.Is(schema.GeneratorGroup, "ArtifactGenerator") {
		generator, _ := readGenerator(o)
		return slices.ContainsFunc(generator.Artifacts, func(a artifact) bool { return a.Name == r.Name })
	}
	return r.means(o)
}

// namesOf lists those by which a reference may match an object.
func namesOf(o checkout.Object) []string {
	_, made := o.Makes()
	names := []string{o.GetName(), made}
	if o.Is(schema.GeneratorGroup, "ArtifactGenerator") {
		generator, _ := readGenerator(o)
		names = append(names, lists.Map(generator.Artifacts, func(a artifact) string { return a.Name })...)
	}
	return lists.Unique(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// ByName holds objects by each name that may refer to them.
type ByName map[string][]checkout.Object

// Add puts objects in, after those that are there, and gives the index back.
func (index ByName) Add(objects []checkout.Object) ByName {
	for _, o := range objects {
		for _, name := range namesOf(o) {
			index[name] = append(index[name], o)
		}
	}
	return index
}

// store gives a build its objects.
func (c *cluster) store(b *build, objects []checkout.Object) {
	b.objects, b.byName = objects, ByName{}.Add(objects)
	for name := range b.byName {
		if at, isKnown := slices.BinarySearchFunc(c.holders[name], b, func(a, b *build) int { return a.place - b.place }); !isKnown {
			c.holders[name] = slices.Insert(c.holders[name], at, b)
		}
	}
}

// means holds too for an object whose apiVersion or kind is misspelt, so that the mistake is named.
func (r reference) means(o checkout.Object) bool {
	if o.GetName() != r.Name {
		return false
	}
	kind := o.Meant()
	return kind != nil && kind.Name == r.Kind
}

func (c *cluster) data(object checkout.Object) (checkout.Data, error) {
	if err := c.workspace.Check(object); err != nil {
		return checkout.Data{}, err
	}
	return object.Data()
}

// inCluster prefers what was built together with the holder, since several Kustomizations may apply one name to several clusters.
func (c *cluster) inCluster(wanted reference, holder checkout.Object) (found checkout.Object, exists bool) {
	for _, b := range c.holders[wanted.Name] {
		if object, has := lists.First(b.byName[wanted.Name], wanted.matches); has {
			if found, exists = object, true; slices.Equal(found.Trail, holder.Trail) {
				break
			}
		}
	}
	if exists {
		return found, true
	}
	return lists.First(c.givenByName[wanted.Name], wanted.matches)
}

// find also looks among the files that no Kustomization applies, as a bootstrap script may.
func (c *cluster) find(wanted reference, holder checkout.Object) (checkout.Object, bool) {
	found, exists := c.inCluster(wanted, holder)
	if exists || c.Unapplied == nil {
		return found, exists
	}
	if found, exists = c.Unapplied(wanted.Name, wanted.matches, holder.File, !wanted.isData()); exists && wanted.isData() {
		c.workspace.Note("%s is read from %s, though no Kustomization applies it.", wanted, c.workspace.Show(found.File))
	}
	return found, exists
}

// source is find for a source. It fails for one that has a mistake.
func (c *cluster) source(wanted reference, holder checkout.Object) (object checkout.Object, exists bool, err error) {
	object, exists = c.find(wanted, holder)
	return object, exists, c.workspace.Check(object)
}

func undefined(wanted reference) error {
	if wanted.Namespace == "" {
		return fmt.Errorf("the repository does not define %s", wanted)
	}
	return fmt.Errorf("the repository does not define %s in the namespace %s", wanted, wanted.Namespace)
}

// DataNames lists the ConfigMaps and Secrets that a HelmRelease takes values from, or a Kustomization variables.
func DataNames(o checkout.Object) (names []string) {
	var spec struct {
		ValuesFrom []reference
		PostBuild  struct{ SubstituteFrom []reference }
	}
	if kind := o.Meant(); kind != nil && kind.IsFlux() {
		_ = checkout.Decode(o.Object["spec"], &spec) // resolving it will say what is wrong
	}
	for _, wanted := range slices.Concat(spec.ValuesFrom, spec.PostBuild.SubstituteFrom) {
		names = append(names, wanted.Name)
	}
	return names
}
