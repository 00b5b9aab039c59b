// Package argoapi declares the part of Argo CD's Application that seatrial reads or writes.
// Argo CD's own types cannot be imported: its module needs replace directives.
package argoapi

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// LocalServer is the destination that stands for Argo CD's own cluster.
const LocalServer = "https://kubernetes.default.svc"

// CompareOptions is the annotation by which an Application chooses how it is compared.
const CompareOptions = "argocd.argoproj.io/compare-options"

// Application is one of argoproj.io/v1alpha1.
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec       `json:"spec"`
	Operation         *Operation `json:"operation,omitempty"`
	Status            Status     `json:"status"`
}

// Spec says what to deploy, where, and how.
type Spec struct {
	Project           string            `json:"project"`
	Source            *Source           `json:"source,omitempty"`
	Sources           []Source          `json:"sources,omitempty"`
	SourceHydrator    *Hydrator         `json:"sourceHydrator,omitempty"`
	Destination       Destination       `json:"destination"`
	SyncPolicy        SyncPolicy        `json:"syncPolicy,omitzero"`
	IgnoreDifferences []json.RawMessage `json:"ignoreDifferences,omitempty"`
}

// Source is a chart or a folder. The options of each tool are trees, since a file beside the source may patch them.
// Options that are empty, but not nil, still choose their tool.
type Source struct {
	RepoURL        string         `json:"repoURL"`
	TargetRevision string         `json:"targetRevision"`
	Path           string         `json:"path,omitempty"`
	Chart          string         `json:"chart,omitempty"`
	Ref            string         `json:"ref,omitempty"`
	Name           string         `json:"name,omitempty"`
	Helm           map[string]any `json:"helm,omitzero"`
	Kustomize      map[string]any `json:"kustomize,omitzero"`
	Plugin         map[string]any `json:"plugin,omitzero"`
	Directory      *Directory     `json:"directory,omitzero"`
}

// Directory is the options of a source of plain manifests.
type Directory struct {
	Recurse bool           `json:"recurse"`
	Include string         `json:"include"`
	Exclude string         `json:"exclude"`
	Jsonnet map[string]any `json:"jsonnet"`
}

// Hydrator renders its dry source to a branch, and syncs that.
type Hydrator struct {
	DrySource Source `json:"drySource"`
}

// Destination gives its cluster by address or by name.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace"`
}

// SyncPolicy says when and how to sync.
type SyncPolicy struct {
	Automated   *Automated `json:"automated,omitempty"`
	SyncOptions []string   `json:"syncOptions,omitempty"`
	Retry       *Retry     `json:"retry,omitempty"`
}

// Retry says how often a failed sync is tried again.
type Retry struct {
	Limit   int             `json:"limit"`
	Backoff json.RawMessage `json:"backoff,omitempty"`
}

// Automated starts a sync whenever the source changes.
type Automated struct {
	Prune      bool  `json:"prune"`
	SelfHeal   bool  `json:"selfHeal"`
	AllowEmpty bool  `json:"allowEmpty,omitempty"`
	Enabled    *bool `json:"enabled,omitempty"`
}

// Operation is a sync that has been asked for. The controller removes it at the end.
type Operation struct {
	Sync struct {
		Prune       bool     `json:"prune"`
		SyncOptions []string `json:"syncOptions,omitempty"`
	} `json:"sync"`
	Retry *Retry `json:"retry,omitempty"`
}

// Status is what the controller has found and done.
type Status struct {
	Sync struct {
		Status string `json:"status"`
	} `json:"sync"`
	Health struct {
		Status             string      `json:"status"`
		LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
	} `json:"health"`
	Conditions []struct {
		Type               string      `json:"type"`
		Message            string      `json:"message"`
		LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
	} `json:"conditions"`
	// History lists the syncs that have succeeded.
	History []struct {
		ID int64 `json:"id"`
	} `json:"history,omitempty"`
	Resources           []Resource      `json:"resources"`
	OperationState      *OperationState `json:"operationState"`
	ControllerNamespace string          `json:"controllerNamespace,omitempty"`
}

// Results lists what the latest sync has applied so far.
func (s Status) Results() []Resource {
	if s.OperationState == nil {
		return nil
	}
	return s.OperationState.SyncResult.Resources
}

// OperationState tells of the latest sync.
type OperationState struct {
	Phase      string      `json:"phase"`
	Message    string      `json:"message"`
	StartedAt  metav1.Time `json:"startedAt,omitzero"`
	FinishedAt metav1.Time `json:"finishedAt,omitzero"`
	SyncResult struct {
		Resources []Resource `json:"resources"`
	} `json:"syncResult"`
}

// Resource is an entry of the Application's resources, or of the result of its sync.
type Resource struct {
	Group           string `json:"group"`
	Version         string `json:"version,omitempty"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	Message         string `json:"message"`
	Hook            bool   `json:"hook,omitempty"`
	HookType        string `json:"hookType"`
	HookPhase       string `json:"hookPhase"`
	SyncWave        int    `json:"syncWave,omitempty"`
	RequiresPruning bool   `json:"requiresPruning"`
}

// Ref is its kind and name.
func (r Resource) Ref() timeline.Ref { return timeline.NewRef(r.Kind, r.Name) }

// Identity may have a namespace though its kind has none.
func (r Resource) Identity() manifest.Identity {
	return manifest.Identity{GroupKind: schema.GroupKind{Group: r.Group, Kind: r.Kind}, Namespace: r.Namespace, Name: r.Name}
}

// IsPruned reports whether the source no longer has it.
func (r Resource) IsPruned() bool {
	return r.RequiresPruning || r.Status == "Pruned" || r.Status == "PruneSkipped"
}

// HasFailed reports whether the sync could not apply it, or ran it as a hook that failed.
func (r Resource) HasFailed() bool {
	return r.Status == "SyncFailed" || r.HookPhase == "Failed" || r.HookPhase == "Error"
}
