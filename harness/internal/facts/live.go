package facts

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// LiveRelease is what a cluster has of the release that a step would upgrade. Its objects are the step's Stored.
type LiveRelease struct {
	Name string
	// Manifest is the stored one, whole. The step's Previous has only those of its objects that the cluster still has.
	Manifest manifest.Manifest
	// APIVersions are those that the cluster serves, as in .Capabilities.
	APIVersions []string
}

// Foreigner is an object of the chart that exists already, and not as a part of the release.
type Foreigner struct {
	manifest.Object
	// Release is the one that its annotations name, if they do.
	Release string
}

// Foreigners lists the objects that Helm would refuse to adopt.
func (p Prediction) Foreigners() (found []Foreigner) {
	if p.LiveRelease == nil {
		return nil
	}
	stored := lists.Filter(p.LiveRelease.Manifest, p.Order.IsOrdinary)
	for _, o := range p.Ordinary() {
		live := p.Stored[o.Ref]
		if _, isKnown := stored.Find(o.Ref); live == nil || isKnown {
			continue
		}
		name, namespace := live.GetAnnotations()["meta.helm.sh/release-name"], live.GetAnnotations()["meta.helm.sh/release-namespace"]
		if name != p.LiveRelease.Name || namespace != p.Namespace || live.GetLabels()["app.kubernetes.io/managed-by"] != "Helm" {
			found = append(found, Foreigner{o, strings.Trim(namespace+"/"+name, "/")})
		}
	}
	return found
}

// NoLongerServed lists the objects of the stored manifest whose APIs the cluster has lost.
func (p Prediction) NoLongerServed() manifest.Manifest {
	if p.LiveRelease == nil {
		return nil
	}
	return lists.Filter(p.LiveRelease.Manifest, func(o manifest.Object) bool {
		return p.Order.IsOrdinary(o) && !slices.Contains(p.LiveRelease.APIVersions, APIOf(o))
	})
}

// liveEdits parts what was done to a live object by hand from the chart's own changes.
func (c *Change) liveEdits(live *unstructured.Unstructured, changes []apiserver.FieldChange) (edits []LiveEdit, rest []apiserver.FieldChange) {
	// An object that the release only adopts has no edits.
	if slices.ContainsFunc(c.foreseen.Leftovers, func(o manifest.Object) bool { return o.Ref == c.Ref }) {
		return nil, changes
	}
	server := c.foreseen.Server()
	editors := map[string]string{}
	for _, manager := range lists.Filter(managersOf(live), isByHand) {
		for path := range server.SetBy(live, manager) {
			editors[path] = manager
		}
	}
	have, deployed := manifest.FieldsOf(live.Object), asCreated(server, c.Old)
	for _, change := range changes {
		isChartsOwn, differs := c.Old.Fields[change.Path] != c.New.Fields[change.Path], have[change.Path] != deployed[change.Path]
		if differs && (!isChartsOwn || editors[change.Path] != "") {
			edits = append(edits, LiveEdit{change, editors[change.Path]})
		}
		if !differs || isChartsOwn {
			rest = append(rest, change)
		}
		delete(editors, change.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(editors)) {
		if value := have[path]; value != deployed[path] && isSetting(path) {
			edits = append(edits, LiveEdit{apiserver.FieldChange{Path: path, Old: value, New: value}, editors[path]})
		}
	}
	return edits, rest
}

// managersOf leaves out those that write only the status.
func managersOf(live *unstructured.Unstructured) []string {
	entries := lists.Filter(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "status" })
	return lists.Unique(lists.Map(entries, func(entry metav1.ManagedFieldsEntry) string { return entry.Manager }))
}

// asCreated gives the fields of a rendered object with the API server's defaults.
func asCreated(server apiserver.Server, o manifest.Object) manifest.Fields {
	if created := server.Created(o).Stored; created != nil {
		return manifest.FieldsOf(created.Object)
	}
	return o.Fields
}

// isSetting leaves out what an engine notes for itself, and the keys of list entries.
func isSetting(path string) bool {
	return !bookkeeping().MatchString(path) && !strings.HasSuffix(path, "].name")
}

// Change leaves out the manager.
func (e LiveEdit) Change() apiserver.FieldChange { return e.FieldChange }

// isByHand holds for the field managers of the tools with which people edit objects.
func isByHand(manager string) bool {
	return slices.ContainsFunc([]string{"kubectl", "k9s", "lens", "headlamp", "dashboard", "mozilla", "node-fetch", "oc"}, func(tool string) bool {
		name := strings.ToLower(manager)
		return name == tool || strings.HasPrefix(name, tool+"-")
	})
}
