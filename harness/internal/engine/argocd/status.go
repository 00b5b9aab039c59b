package argocd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// State is how far an Application has got with its source.
type State string

// The states of an Application.
const (
	// NeverSynced has no record of a sync.
	NeverSynced State = "never-synced"
	Syncing     State = "syncing"
	// Retrying is a sync that has failed, and has attempts left.
	Retrying State = "retrying"
	// Synced says nothing of health.
	Synced State = "synced"
	// Failed is a source that could not be rendered, compared or applied.
	Failed State = "failed"
	// NoSource is a source that could not be fetched, and Unreachable a part of Argo CD that did not answer.
	NoSource    State = "no-source"
	Unreachable State = "unreachable"
	// Refused is a project that is missing, or that does not allow the source or the destination.
	Refused State = "refused"
)

// Reading is a state, with Argo CD's reason for it.
type Reading struct {
	State   State
	Message string
	// Since is when the comparison first failed, or the sync began. It is zero if the status does not say.
	Since time.Time
}

// Comparison reads a comparison that has failed. The health of such an Application reads Healthy, and means nothing.
func Comparison(status argoapi.Status) (reading Reading, failed bool) {
	for _, c := range status.Conditions {
		if c.Type == "ComparisonError" || c.Type == "InvalidSpecError" {
			return Reading{State: causeOf(c.Message), Message: c.Message, Since: c.LastTransitionTime.Time}, true
		}
	}
	return Reading{}, false
}

// LatestSync reads the latest sync alone.
func LatestSync(status argoapi.Status) Reading {
	sync := status.OperationState
	if sync == nil {
		return Reading{State: NeverSynced}
	}
	reading := Reading{State: Syncing, Message: sync.Message, Since: sync.StartedAt.Time}
	switch {
	case sync.Phase == "Succeeded":
		reading.State = Synced
		return reading
	case sync.Phase == "Failed":
		reading.State = Failed
	case sync.Phase == "Error":
		reading.State = causeOf(sync.Message)
	case strings.Contains(sync.Message, "Retrying attempt"):
		reading.State = Retrying
	default:
		return reading
	}
	for _, resource := range status.Results() {
		if resource.HasFailed() && !strings.Contains(reading.Message, resource.Message) {
			reading.Message += fmt.Sprintf("; %s: %s", resource.Ref(), resource.Message)
		}
	}
	return reading
}

// Deleting says what an Application that is being deleted waits for.
func Deleting(finalizers []string) string {
	return "the Application is still being deleted, held by " + strings.Join(finalizers, ", ")
}

// Argo CD reports every failure before a sync alike, so only its words tell whose it is.
var (
	chartsOwn      = regexp.MustCompile("`(helm template|kustomize build)|failed calling webhook|conversion webhook")
	projectRefusal = regexp.MustCompile(`(referencing|permitted in|allowed destinations in) project`)
	notFetched     = regexp.MustCompile(`helm pull|error fetching chart|error getting helm index`)
	// mayBeNotFetched has words that a later stage uses too, which afterFetching marks.
	mayBeNotFetched = regexp.MustCompile(`failed to list refs|[Uu]nable to resolve|repository not found|authentication required|` +
		`app path does not exist|failed to (get git client|initialize repository)|unable to get tags|no such host`)
	afterFetching = regexp.MustCompile(`failed to unmarshal|cannot unmarshal|non-string|` +
		`[Ff]ailed to (compare|perform pre-diff)|error calculating`)
	noAnswer = regexp.MustCompile(`code = Unavailable|code = DeadlineExceeded|connection refused|no such host|i/o timeout`)
)

func causeOf(message string) State {
	switch {
	case chartsOwn.MatchString(message):
		return Failed
	case projectRefusal.MatchString(message):
		return Refused
	case notFetched.MatchString(message), mayBeNotFetched.MatchString(message) && !afterFetching.MatchString(message):
		return NoSource
	case noAnswer.MatchString(message):
		return Unreachable
	}
	return Failed
}

var errRefused = errors.New("argocd refused the Application; name another project with --argocd-project")

// outcome has no claim while Argo CD is at work. It fails if the fault is not the chart's.
func (r Reading) outcome() (engine.Outcome, error) {
	switch r.State {
	case Synced:
		return engine.Outcome{Claim: result.Succeeded, Message: r.Message}, nil
	case Refused:
		return engine.Outcome{}, fmt.Errorf("%w: %s", errRefused, r.Message)
	case NoSource, Unreachable:
		return engine.Outcome{}, fmt.Errorf("argocd could not get the chart: %s", r.Message)
	case Failed:
		if err := engine.ReportedFault(r.Message); err != nil {
			return engine.Outcome{}, err
		}
		return engine.Outcome{Claim: result.Failed, Message: r.Message}, nil
	}
	return engine.Outcome{}, nil
}

// application is one that the driver has made.
type application argoapi.Application

type resource = argoapi.Resource

// comparison has no claim if the comparison worked.
func (a *application) comparison() (engine.Outcome, error) {
	reading, _ := Comparison(a.Status)
	return reading.outcome()
}

// synced is the claim of the sync alone. It is empty until the operation has ended.
func (a *application) synced() (engine.Outcome, error) {
	if a.Operation != nil {
		return engine.Outcome{}, nil
	}
	return LatestSync(a.Status).outcome()
}

func (a *application) outOfSync() []manifest.Identity {
	var ids []manifest.Identity
	for _, r := range a.Status.Resources {
		if r.Status == "OutOfSync" && !r.RequiresPruning {
			ids = append(ids, r.Identity())
		}
	}
	return ids
}

// hooks lists those that the latest sync has created.
func (a *application) hooks() []resource {
	return slices.DeleteFunc(slices.Clone(a.Status.Results()), func(r resource) bool { return r.HookType == "" })
}

// doing says what the Application is waiting for.
func (a *application) doing() string {
	switch state := a.Status.OperationState; {
	case a.DeletionTimestamp != nil:
		return Deleting(a.Finalizers)
	case state != nil && state.Phase != "Succeeded":
		return "the sync is still running: " + state.Message
	default:
		return "the sync succeeded, and health is still " + a.Status.Health.Status
	}
}
