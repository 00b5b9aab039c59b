package argocd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// An automated sync is tried again after 5 s, and then after twice as long each time.
const raceRetries, firstBackoff = 3, 5 * time.Second

var (
	// notReady is what Argo CD says while a cache or a part of its own is not ready, or when helm gets no time or memory.
	notReady = regexp.MustCompile(`Failed to load live state|error synchronizing cache state|cache: key is missing|redis: connection pool timeout|` +
		`code = (?:Canceled|Aborted)|transport is closing|failed timeout after|signal: killed`)
	// unknownKind is how a sync, or kubectl within it, misses a kind in discovery.
	unknownKind = regexp.MustCompile(`no matches for kind|could not find the requested resource|could not find \S+ for requested resource`)
)

// notEstablished is the health of a CRD between the acceptance of its names and its being served. Names that are refused read otherwise.
const notEstablished = "CRD is not established"

// pastRaces makes an attempt, and makes it again while it fails by timing alone. A race that does not pass is an error.
func (r *release) pastRaces(ctx context.Context, attempt func(again bool) (engine.Outcome, error)) (engine.Outcome, error) {
	// afterHook is the race that made a hook run twice, if one did.
	var afterHook error
	for retries := 0; ; retries++ {
		outcome, err := attempt(retries > 0)
		race := r.race(outcome, err)
		switch {
		case race == nil && outcome.Claim == result.Failed && afterHook != nil:
			return engine.Outcome{}, fmt.Errorf("%w; the next sync ran its hooks again, and failed: %s", afterHook, outcome.Message)
		case race == nil:
			return outcome, err
		case retries == raceRetries || r.automated() && len(r.last().failedResources()) > 0: // that sync has had retries of its own
			return engine.Outcome{}, race
		case r.last().ranHook():
			afterHook = race
		}
		if kube.Sleep(ctx, firstBackoff<<retries) != nil {
			return engine.Outcome{}, racedError{race}
		}
	}
}

// racedError is a race that the step was ended in. It stays an error, where the end of any other wait is the claim stuck.
type racedError struct{ error }

// race is an error if what an attempt gave says nothing about the chart, and may pass.
func (r *release) race(outcome engine.Outcome, err error) error {
	app := r.last()
	if err != nil {
		// Only what the Application reports is worth another attempt.
		_, comparing := app.comparison()
		_, syncing := app.synced()
		if errors.Join(comparing, syncing) == nil || errors.Is(err, errRefused) {
			return nil
		}
		return err
	}
	if outcome.Claim != result.Failed {
		return nil
	}
	isUnready := notReady.MatchString(outcome.Message) && !engine.ChartSpeaking.MatchString(outcome.Message)
	if failed := app.failedResources(); len(failed) == 0 && isUnready || len(failed) > 0 && !slices.ContainsFunc(failed, r.failedForGood) {
		return fmt.Errorf("argocd lost a race in the cluster, which says nothing about the chart: %s", outcome.Message)
	}
	return nil
}

func (r *release) failedForGood(failed resource) bool {
	switch {
	case failed.Kind == "CustomResourceDefinition" && failed.Message == notEstablished:
		return false
	case unknownKind.MatchString(failed.Message):
		return !r.hasSyncedCRDOf(failed)
	}
	return !engine.LostRace(failed.Message, r.rendered)
}

// hasSyncedCRDOf reports whether this sync has applied the CRD of an object, in the version that the chart renders.
func (r *release) hasSyncedCRDOf(custom resource) bool {
	object, _ := r.rendered.Find(custom.Ref())
	if object.Body == nil {
		return false
	}
	crd, isDefined := r.rendered.Definitions()[object.Body.GroupVersionKind()]
	return isDefined && slices.ContainsFunc(r.last().Status.Results(), func(o resource) bool { return o.Ref() == crd.Ref && o.Status == "Synced" })
}

func (a *application) failedResources() []resource {
	return slices.DeleteFunc(slices.Clone(a.Status.Results()), func(o resource) bool { return !o.HasFailed() })
}

func (a *application) ranHook() bool {
	return slices.ContainsFunc(a.hooks(), func(o resource) bool { return manifest.RunsToEnd(o.Ref()) })
}
