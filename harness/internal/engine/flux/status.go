package flux

import (
	"fmt"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/result"
)

// Status is the part of a HelmRelease from which its claim is read. Its JSON holds no time, so equal states compare equal.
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
	Since   time.Time              `json:"-"`
}

// StatusOf takes nil for a HelmRelease that is gone.
func StatusOf(release *helmv2.HelmRelease) Status {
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
		c := meta.FindStatusCondition(release.Status.Conditions, kind)
		// Released keeps the generation of the attempt, which a later pass with nothing to do leaves as it is.
		// To suspend is to change the generation, and no pass follows.
		if c != nil && (c.ObservedGeneration == release.Generation || status.Observed || release.Spec.Suspend) {
			status.Conditions[kind] = Condition{Status: c.Status, Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime.Time}
		}
	}
	return status
}

// State is how far helm-controller has got with a HelmRelease.
type State string

// The states of a HelmRelease.
const (
	Deploying        State = "deploying"
	Ready            State = "ready"
	Failed           State = "failed"
	AwaitsDependency State = "awaits-dependency"
	// AwaitsSource lasts a moment whenever a source's version changes, and for ever if that version does not exist.
	AwaitsSource State = "awaits-source"
	// NoArtifact is a chart that its source has, and that could not be fetched from there.
	NoArtifact State = "no-artifact"
	// BadReference is a reference to a chart or to values that cannot be followed.
	BadReference    State = "bad-reference"
	Uninstalling    State = "uninstalling"
	UninstallFailed State = "uninstall-failed"
)

// Reading is a state, and the condition that gives the reason for it.
type Reading struct {
	State State
	Cause Condition
	// Undone marks a failure that has been remediated, and Exhausted one that has no retry left.
	Undone, Exhausted bool
}

// Read names the state.
func (s Status) Read() Reading {
	ready, stalled := s.Conditions[fluxmeta.ReadyCondition], s.Conditions[fluxmeta.StalledCondition]
	reading := Reading{
		State: s.state(ready), Cause: ready,
		Exhausted: stalled.Reason == "RetriesExceeded" || stalled.Reason == "MissingRollbackTarget",
	}
	remediated, tried := s.Conditions[helmv2.RemediatedCondition]
	reading.Undone = remediated.Status == metav1.ConditionTrue && ready.Status == metav1.ConditionFalse
	// After a remediation, Ready tells of the rollback or the uninstall, and not of its cause.
	if released := s.Conditions[helmv2.ReleasedCondition]; tried && reading.State == Failed && released.Status == metav1.ConditionFalse {
		reading.Cause = released
	}
	return reading
}

func (s Status) state(ready Condition) State {
	_, stalled := s.Conditions[fluxmeta.StalledCondition]
	switch {
	case s.Deleting && ready.Reason == helmv2.UninstallFailedReason:
		return UninstallFailed
	case s.Deleting:
		return Uninstalling
	case ready.Status == metav1.ConditionTrue:
		return Ready
	case ready.Status != metav1.ConditionFalse && !stalled:
		return Deploying
	}
	switch ready.Reason {
	case fluxmeta.DependencyNotReadyReason:
		return AwaitsDependency
	case "SourceNotReady":
		return AwaitsSource
	case helmv2.ArtifactFailedReason:
		return NoArtifact
	case "InvalidChartReference", "ValuesError":
		return BadReference
	}
	return Failed
}

// Verdict is the answer to the driver's latest request. It has no claim while the controller is still at work.
// It fails if the controller reports a fault of the surroundings.
func Verdict(status Status) (engine.Outcome, error) {
	reading := status.Read()
	_, stalled := status.Conditions[fluxmeta.StalledCondition]
	_, reconciling := status.Conditions[fluxmeta.ReconcilingCondition]
	reason := status.Conditions[fluxmeta.ReadyCondition].Reason
	// An error from before a release is stored never stalls: it is retried for ever.
	neverStalls := !status.Stored && (reason == helmv2.InstallFailedReason || reason == helmv2.UpgradeFailedReason)
	switch {
	case status.Gone:
		return engine.Outcome{Claim: result.Succeeded}, nil
	case reading.State == UninstallFailed:
		return reading.failure()
	case reading.State == Uninstalling || !status.Handled:
	// The controller's cache may not have the source yet. It tries again by itself.
	case reading.State == NoArtifact && strings.HasPrefix(reading.Cause.Message, "could not get Source object") && strings.HasSuffix(reading.Cause.Message, "not found"):
	case reading.State == NoArtifact:
		return engine.Outcome{}, fmt.Errorf("helm-controller could not fetch the chart: %s", reading.Cause.Message)
	case reading.State == Ready && status.Observed && !reconciling:
		return engine.Outcome{Claim: result.Succeeded, Message: reading.Cause.Message}, nil
	case status.Observed && stalled, reading.State == Failed && neverStalls:
		return reading.failure()
	}
	return engine.Outcome{}, nil
}

func (r Reading) failure() (engine.Outcome, error) {
	if err := engine.ReportedFault(r.Cause.Message); err != nil {
		return engine.Outcome{}, err
	}
	outcome := engine.FromHelmError(r.Cause.Message)
	outcome.Undone = r.Undone
	return outcome, nil
}
