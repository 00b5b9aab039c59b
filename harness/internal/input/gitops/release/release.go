// Package release describes a Helm release as a GitOps repository defines it.
package release

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// Tool is the controller that reads a definition. Its value is the name of the engine.
type Tool string

// The tools.
const (
	Flux   Tool = "flux"
	ArgoCD Tool = "argocd"
)

// Release is a HelmRelease, or one Helm source of an Application.
// With a Problem it may also be a definition, such as a Kustomization, whose releases could not be found.
type Release struct {
	// Name is unique in the repository, and Key is the same for the same release at another commit. gitops.Read sets both.
	Name, Key string
	Tool      Tool
	// Definition is the object that defines it.
	Definition checkout.Object
	// Part tells it from the other releases of its definition.
	Part string
	// Problem is why it cannot be resolved.
	Problem error

	Deployment
	// DependsOn lists the releases that must be installed first.
	DependsOn []*Release
	Neighbors *Neighbors
	// StrayNamespaces are in the repository, where no entry point leads: someone applies them by hand.
	StrayNamespaces []checkout.Object
	// Secrets are the values that were taken from Secrets that are not encrypted.
	Secrets []string
	// Notes say what had to be assumed.
	Notes []string
}

// Deployment is what an engine is given.
type Deployment struct {
	ReleaseName, Namespace string
	Chart                  Chart
	// Values go each over the one before, and Parameters over them all.
	Values     []Values
	Parameters []Parameter
	Settings   chart.Settings
	SkipSchema bool
	// Timeout is the longest that the Settings give a wait. It is zero if they set none.
	Timeout time.Duration
}

// Chart says where a chart is.
type Chart struct {
	// Ref has an absolute path for a chart on disk.
	Ref source.Ref `json:"-"`
	// Shown names it in a report, wherever it has been checked out.
	Shown string
	// Revision is the tag or the commit of this repository that it is read at, if any.
	Revision string
	// SourceFiles define the sources that it comes from.
	SourceFiles []string `json:"-"`
	// Absent is set for a chart in a repository that is not at hand.
	Absent error `json:"-"`
	// GetsBuildMetadata marks a chart to whose version Flux adds + and a revision.
	GetsBuildMetadata bool
	// Defaults, if there are any, replace the chart's values.yaml.
	Defaults []Values
}

// Values are one layer. One of Tree, InChart and URL is set.
type Values struct {
	Tree map[string]any
	// File is where Tree was read from, if it is a whole file on disk.
	File string `json:"-"`
	// InChart is a file of a chart that has yet to be fetched.
	InChart string
	URL     string
	// Optional lets InChart be missing. IsPattern makes it stand for the files that it matches, and that no other layer has.
	Optional, IsPattern bool
}

// Parameter is an argument of one of Helm's --set flags.
type Parameter struct {
	Name, Value string
	As          Form
}

// Form says how the value of a Parameter is read.
type Form int

// The forms, in the order in which Helm applies them.
const (
	// Typed is --set, and String is --set-string.
	Typed Form = iota
	String
	// Content is --set-file, with the file's content as the value. FileInChart has the name of a file of the chart.
	Content
	FileInChart
)

// Unresolved is a definition that gives no release, and why.
func Unresolved(tool Tool, definition checkout.Object, problem error) *Release {
	return &Release{Tool: tool, Definition: definition, Problem: problem}
}

// IsUntested reports whether the Problem is no fault of the definition, but a part of it that seatrial does not follow.
func (r *Release) IsUntested() bool {
	_, is := errors.AsType[checkout.Untested](r.Problem)
	return is
}

// Equal reports whether two deployments are the same, the content of a chart on disk aside.
func (d Deployment) Equal(other Deployment) bool {
	one, oneErr := json.Marshal(d)
	two, twoErr := json.Marshal(other)
	return oneErr == nil && twoErr == nil && slices.Equal(one, two)
}

// Prerequisites lists what the release depends on, directly or not, each after its own dependencies.
func (r *Release) Prerequisites() (ordered []*Release) {
	seen := map[*Release]bool{r: true}
	var visit func(*Release)
	visit = func(dependent *Release) {
		for _, dependency := range dependent.DependsOn {
			if !seen[dependency] {
				seen[dependency] = true
				visit(dependency)
				ordered = append(ordered, dependency)
			}
		}
	}
	visit(r)
	return ordered
}

// Pick gives the named keys of a tree as JSON. It is nil if the tree has none of them.
func Pick(tree map[string]any, keys ...string) json.RawMessage {
	picked := map[string]any{}
	for _, key := range keys {
		if tree[key] != nil {
			picked[key] = tree[key]
		}
	}
	if len(picked) == 0 {
		return nil
	}
	data, _ := json.Marshal(picked) // it was JSON before
	return data
}
