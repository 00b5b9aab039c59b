package argocd

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// application is the part of Argo CD's Application that is used here.
// Argo CD's own types cannot be imported: its module needs replace directives.
type application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec       `json:"spec"`
	Operation         *operation `json:"operation,omitempty"`
	Status            status     `json:"status"`
}

type spec struct {
	Project           string            `json:"project"`
	Source            source            `json:"source"`
	Destination       destination       `json:"destination"`
	SyncPolicy        syncPolicy        `json:"syncPolicy,omitzero"`
	IgnoreDifferences []json.RawMessage `json:"ignoreDifferences,omitempty"`
}

type source struct {
	RepoURL        string     `json:"repoURL"`
	Chart          string     `json:"chart"`
	TargetRevision string     `json:"targetRevision"`
	Helm           helmSource `json:"helm"`
}

type helmSource struct {
	ReleaseName string `json:"releaseName"`
	// Values is text, whose nulls survive any way of writing the Application. A merge patch drops those of valuesObject.
	Values         string      `json:"values"`
	Parameters     []parameter `json:"parameters,omitempty"`
	renderSettings `json:",inline"`
}

type renderSettings struct {
	SkipSchemaValidation bool     `json:"skipSchemaValidation,omitempty"`
	SkipCRDs             bool     `json:"skipCrds,omitempty"`
	SkipTests            bool     `json:"skipTests,omitempty"`
	KubeVersion          string   `json:"kubeVersion,omitempty"`
	APIVersions          []string `json:"apiVersions,omitempty"`
}

// parameter becomes an argument of --set.
type parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type destination struct {
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

type syncPolicy struct {
	Automated   *automated   `json:"automated,omitempty"`
	SyncOptions []string     `json:"syncOptions,omitempty"`
	Retry       *retryPolicy `json:"retry,omitempty"`
}

type retryPolicy struct {
	Limit   int             `json:"limit"`
	Backoff json.RawMessage `json:"backoff,omitempty"`
}

type automated struct {
	Prune      bool  `json:"prune"`
	SelfHeal   bool  `json:"selfHeal"`
	AllowEmpty bool  `json:"allowEmpty,omitempty"`
	Enabled    *bool `json:"enabled,omitempty"`
}

type operation struct {
	Sync  syncOperation `json:"sync"`
	Retry *retryPolicy  `json:"retry,omitempty"`
}

type syncOperation struct {
	Prune       bool     `json:"prune"`
	SyncOptions []string `json:"syncOptions,omitempty"`
}

type status struct {
	Sync struct {
		Status string `json:"status"`
	} `json:"sync"`
	Health struct {
		Status string `json:"status"`
	} `json:"health"`
	Conditions []struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"conditions"`
	Resources      []resource      `json:"resources"`
	OperationState *operationState `json:"operationState"`
}

type operationState struct {
	Phase      string `json:"phase"`
	Message    string `json:"message"`
	SyncResult struct {
		Resources []resource `json:"resources"`
	} `json:"syncResult"`
}

type resource struct {
	Group           string `json:"group"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	Message         string `json:"message"`
	HookType        string `json:"hookType"`
	HookPhase       string `json:"hookPhase"`
	RequiresPruning bool   `json:"requiresPruning"`
}

func (r resource) ref() timeline.Ref { return timeline.NewRef(r.Kind, r.Name) }

// surroundings tells a chart that could not be fetched, or a part of Argo CD that
// could not be reached, from a chart that does not render. Argo CD reports both alike.
var surroundings = regexp.MustCompile("helm pull|error fetching chart|error getting helm index|code = Unavailable|" +
	"code = DeadlineExceeded|connection refused|no such host|i/o timeout")

// chartsOwn marks a failure that is the chart's, whatever other words it has.
var chartsOwn = regexp.MustCompile("`helm template|failed calling webhook|conversion webhook")

// projectRefusal matches a project that is missing, or that does not allow the Application's source or destination.
var projectRefusal = regexp.MustCompile(`(referencing|permitted in|allowed destinations in) project`)

// comparison is the claim in a comparison that failed. It is empty if the comparison worked.
// The health of such an Application reads Healthy, and means nothing.
func (a *application) comparison() (engine.Outcome, error) {
	for _, condition := range a.Status.Conditions {
		if condition.Type == "ComparisonError" || condition.Type == "InvalidSpecError" {
			return renderFailure(condition.Message)
		}
	}
	return engine.Outcome{}, nil
}

func renderFailure(message string) (engine.Outcome, error) {
	switch {
	case chartsOwn.MatchString(message):
	case projectRefusal.MatchString(message):
		return engine.Outcome{}, fmt.Errorf("argocd refused the Application; name another project with --argocd-project: %s", message)
	case surroundings.MatchString(message):
		return engine.Outcome{}, fmt.Errorf("argocd could not get the chart: %s", message)
	}
	return failure(message)
}

// failure is a failed claim, unless the fault is the API server's.
func failure(message string) (engine.Outcome, error) {
	if err := engine.ReportedFault(message); err != nil {
		return engine.Outcome{}, err
	}
	return engine.Outcome{Claim: result.Failed, Message: message}, nil
}

// synced is the claim of the sync alone. It is empty until the operation has ended.
func (a *application) synced() (engine.Outcome, error) {
	state := a.Status.OperationState
	switch {
	case a.Operation != nil || state == nil || !slices.Contains([]string{"Succeeded", "Failed", "Error"}, state.Phase):
		return engine.Outcome{}, nil
	case state.Phase == "Succeeded":
		return engine.Outcome{Claim: result.Succeeded, Message: state.Message}, nil
	case state.Phase == "Error":
		return renderFailure(state.Message)
	}
	message := state.Message
	for _, r := range state.SyncResult.Resources {
		if (r.HookPhase == "Failed" || r.Status == "SyncFailed") && !strings.Contains(message, r.Message) {
			message += fmt.Sprintf("; %s: %s", r.ref(), r.Message)
		}
	}
	return failure(message)
}

func (a *application) outOfSync() []manifest.Identity {
	var ids []manifest.Identity
	for _, r := range a.Status.Resources {
		if r.Status == "OutOfSync" && !r.RequiresPruning {
			ids = append(ids, manifest.Identity{GroupKind: schema.GroupKind{Group: r.Group, Kind: r.Kind}, Namespace: r.Namespace, Name: r.Name})
		}
	}
	return ids
}

// doing says what the Application is waiting for.
func (a *application) doing() string {
	switch state := a.Status.OperationState; {
	case a.DeletionTimestamp != nil:
		return "the Application is still being deleted, held by " + strings.Join(a.Finalizers, ", ")
	case state != nil && state.Phase != "Succeeded":
		return "the sync is still running: " + state.Message
	default:
		return "the sync succeeded, and health is still " + a.Status.Health.Status
	}
}
