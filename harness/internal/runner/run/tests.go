package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing/fstest"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// testsRelease holds the chart's test hooks while Helm runs them for an engine that has no test step.
const testsRelease = "seatrial-tests"

// renderedBefore is our own rendering of the latest deployment before a step.
func (r *Run) renderedBefore(index int) manifest.Manifest {
	for i, step := range slices.Backward(r.Script.Steps[:index]) {
		if step.Action.ByEngine() && lifecycle.Deploys(step.Action) && step.Skipped == "" {
			return r.prerendered[i]
		}
	}
	return nil
}

// hooksToRun lists the test hooks that seatrial is to run itself.
func (s *stepRunner) hooksToRun() manifest.Manifest {
	if s.step.Action != result.Test || registry.Semantics(s.holder).RunsTests() || s.EngineAlone[s.index] {
		return nil
	}
	helm := lifecycle.HelmOrder()
	return lists.Filter(s.renderedBefore(s.index), func(o manifest.Object) bool { return helm.IsHook(o) && helm.Runs(o, result.Test, lifecycle.Main) })
}

// testWithHelm has Helm run the hooks, from a release that holds nothing else, so that their order and their waits are those of helm test.
func (s *stepRunner) testWithHelm(ctx context.Context) (engine.Outcome, error) {
	hooks := s.hooksToRun()
	release, err := releaseOfTests(hooks, s.Namespace)
	if err != nil {
		return engine.Outcome{}, err
	}
	own, request := s.release, engine.Request{Action: result.Install, Release: release, Timeout: s.step.Timeout}
	s.release = s.Helm.Open(engine.Target{Name: testsRelease, Namespace: s.Namespace})
	defer func() { s.release = own }()
	if stored, err := s.release.Do(ctx, request); err != nil || stored.Claim != result.Succeeded {
		return engine.Outcome{}, cmp.Or(err, fmt.Errorf("the test hooks could not be handed to Helm: %s", stored.Message))
	}
	s.evidence.Order.IgnoresHooks = false
	s.evidence.Manifest = slices.Concat(s.evidence.Manifest, hooks.Beyond(s.evidence.Manifest))
	s.note = s.holder.Base() + " has no test step, so seatrial ran the test hooks itself, as helm test would"
	request.Action = result.Test
	outcome, err := s.claim(ctx, request)
	return outcome, cmp.Or(err, s.deleteRevisions(ctx, testsRelease))
}

func releaseOfTests(hooks manifest.Manifest, namespace string) (release chart.Release, err error) {
	bodies := lists.Map(hooks, func(hook manifest.Object) map[string]any {
		body := hook.Body.DeepCopy()
		annotations := body.GetAnnotations()
		// An engine that knows no hooks has made each already, and would miss one that is deleted afterwards.
		annotations["helm.sh/hook"], annotations["helm.sh/hook-delete-policy"] = "test", "before-hook-creation"
		body.SetAnnotations(annotations)
		return body.Object
	})
	release = chart.Release{Name: testsRelease, Namespace: namespace, Revision: 1}
	if release.Values, err = chart.NewValues(map[string]any{"hooks": bodies}); err != nil {
		return release, err
	}
	release.Chart, err = chart.LoadFS(fstest.MapFS{
		"tests/Chart.yaml":           {Data: []byte("apiVersion: v2\nname: " + testsRelease + "\nversion: 1.0.0\n")},
		"tests/templates/hooks.yaml": {Data: []byte("{{ range .Values.hooks }}\n---\n{{ toJson . }}\n{{ end }}\n")},
	}, "tests")
	return release, err
}
