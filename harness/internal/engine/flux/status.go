package flux

import (
	"encoding/json"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/result"
)

// Status is the part of a HelmRelease from which its claim is read. It holds no time, so equal states compare equal.
type Status struct {
	Gone     bool `json:"gone,omitempty"`
	Deleting bool `json:"deleting,omitempty"`
	// Handled marks a status written after a pass that began after our latest request.
	Handled bool `json:"handled,omitempty"`
	// Observed marks a pass that ended with nothing left to do for this generation.
	Observed bool `json:"observed,omitempty"`
	// Stored marks an attempt that got as far as a Helm release, which counts toward remediation.
	Stored     bool                 `json:"stored,omitempty"`
	Conditions map[string]Condition `json:"conditions,omitempty"`
}

// Condition is a condition of a HelmRelease that is about its current generation.
type Condition struct {
	Status  metav1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message,omitempty"`
}

func statusOf(release *helmv2.HelmRelease) Status {
	if release == nil {
		return Status{Gone: true}
	}
	status := Status{
		Deleting:   release.DeletionTimestamp != nil,
		Handled:    release.Status.LastHandledReconcileAt == release.Annotations[fluxmeta.ReconcileRequestAnnotation],
		Observed:   release.Status.ObservedGeneration == release.Generation,
		Stored:     release.Status.InstallFailures+release.Status.UpgradeFailures > 0,
		Conditions: map[string]Condition{},
	}
	for _, kind := range []string{
		fluxmeta.ReadyCondition, fluxmeta.StalledCondition, fluxmeta.ReconcilingCondition,
		helmv2.ReleasedCondition, helmv2.RemediatedCondition,
	} {
		// Released keeps the generation of the attempt, which a later pass with nothing to do leaves as it is.
		if c := meta.FindStatusCondition(release.Status.Conditions, kind); c != nil && (c.ObservedGeneration == release.Generation || status.Observed) {
			status.Conditions[kind] = Condition{Status: c.Status, Reason: c.Reason, Message: c.Message}
		}
	}
	return status
}

// Verdict reads the claim from a status. The claim is empty while the controller is still at work.
// It fails if the controller reports a fault of the surroundings.
func Verdict(status Status) (engine.Outcome, error) {
	ready := status.Conditions[fluxmeta.ReadyCondition]
	failing := ready.Status == metav1.ConditionFalse
	_, stalled := status.Conditions[fluxmeta.StalledCondition]
	_, reconciling := status.Conditions[fluxmeta.ReconcilingCondition]
	switch {
	case status.Gone:
		return engine.Outcome{Claim: result.Succeeded}, nil
	case status.Deleting && failing && ready.Reason == helmv2.UninstallFailedReason:
		return fromMessage(ready.Message)
	case status.Deleting || !status.Handled:
	case failing && ready.Reason == helmv2.ArtifactFailedReason:
		return engine.Outcome{}, fmt.Errorf("helm-controller could not fetch the chart: %s", ready.Message)
	case status.Observed && ready.Status == metav1.ConditionTrue && !reconciling:
		return engine.Outcome{Claim: result.Succeeded, Message: ready.Message}, nil
	case status.Observed && stalled:
		return failure(status)
	case failing && !status.Stored && (ready.Reason == helmv2.InstallFailedReason || ready.Reason == helmv2.UpgradeFailedReason):
		// An error from before a release is stored never stalls: it is retried for ever.
		return fromMessage(ready.Message)
	}
	return engine.Outcome{}, nil
}

// failure reads Released where it can: after remediation, Ready tells of the rollback and not of its cause.
func failure(status Status) (engine.Outcome, error) {
	cause := status.Conditions[helmv2.ReleasedCondition]
	if cause.Status != metav1.ConditionFalse {
		cause = status.Conditions[fluxmeta.ReadyCondition]
	}
	outcome, err := fromMessage(cause.Message)
	outcome.Undone = status.Conditions[helmv2.RemediatedCondition].Status == metav1.ConditionTrue
	return outcome, err
}

func fromMessage(message string) (engine.Outcome, error) {
	if err := engine.ReportedFault(message); err != nil {
		return engine.Outcome{}, err
	}
	return engine.FromHelmError(message), nil
}

// history is the distinct statuses of one action.
type history []json.RawMessage

func (h *history) add(status Status) error {
	encoded, err := json.Marshal(status)
	if err == nil && (len(*h) == 0 || string((*h)[len(*h)-1]) != string(encoded)) {
		*h = append(*h, encoded)
	}
	return err
}
