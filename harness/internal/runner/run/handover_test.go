package run_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
)

// other gives the run a further engine.
func (f *fixture) other(name string) *enginetest.Engine {
	other := &enginetest.Engine{Cluster: f.engine.Cluster, Scripts: map[result.Action]enginetest.Script{}}
	f.run.Others = map[string]engine.Engine{name: other}
	return other
}

// storeRevision writes the Secret in which Helm keeps a revision.
func (f *fixture) storeRevision(number int, status string) {
	f.cluster.Put(f.run.Namespace, fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1,
		metadata: {name: sh.helm.release.v1.app.v%d, labels: {owner: helm, name: app, version: "%[1]d", status: %s}}}`, number, status))
}

// storing is a script that deploys, and stores the first revision.
func (f *fixture) storing(ctx context.Context, r *enginetest.Release, request engine.Request) (engine.Outcome, error) {
	f.storeRevision(1, "deployed")
	return r.Deploy(ctx, request)
}

func TestTheFormerEngineLetsGoAndTheRunsOwnTakesOver(t *testing.T) {
	given(t, "steps: [{install: {}, engine: helm3}, {upgrade: {}}, {uninstall: {}}]", func(f *fixture) {
		former := f.other("helm3")
		steps := f.steps()
		f.Expect(steps).To(HaveEach(goWell()))
		f.Expect(steps).To(HaveExactElements(HaveField("Engine", "helm3"), HaveField("Engine", ""), HaveField("Engine", "")))
		f.Expect(former.Calls()).To(HaveExactElements("install app", "close app"))
		f.Expect(f.engine.Calls()).To(HaveExactElements("upgrade app", "uninstall app"))
	})
}

func TestAnEngineThatCannotLetGoIsAnError(t *testing.T) {
	given(t, "steps: [{install: {}, engine: helm3}, {upgrade: {}}]", func(f *fixture) {
		f.other("helm3").CloseError = errors.New("no answer")
		f.Expect(f.failure()).To(MatchError("handing the release over from helm3 to helm4: no answer"))
		f.Expect(f.engine.Calls()).To(BeEmpty())
	})
}

func TestHelmsRecordGoesOnlyIfTheNextEngineKeepsNone(t *testing.T) {
	for next, left := range map[string]int{"flux": 1, "argocd": 0} {
		given(t, "steps: [{install: {}}, {upgrade: {}, engine: "+next+"}]", func(f *fixture) {
			f.other(next)
			f.engine.Scripts[result.Install] = f.storing
			f.Expect(f.steps()).To(HaveEach(goWell()))
			f.Expect(f.cluster.Names(f.run.Namespace, "Secret")).To(HaveLen(left), next)
		})
	}
}

func TestHelmIsToldToTakeOwnershipOnlyAfterItHasRefused(t *testing.T) {
	refused := engine.Outcome{Claim: result.Failed, Message: `Deployment "web" exists and cannot be imported into the current release: invalid ownership metadata`}
	for _, hasFlag := range []bool{true, false} {
		given(t, "steps: [{install: {}, engine: argocd}, {upgrade: {}}]", func(f *fixture) {
			f.other("argocd")
			f.engine.Scripts[result.Install] = func(ctx context.Context, r *enginetest.Release, request engine.Request) (engine.Outcome, error) {
				switch {
				case !request.TakeOwnership:
					return refused, nil
				case !hasFlag:
					return engine.Outcome{Unsupported: "no such flag"}, nil
				}
				return r.Deploy(ctx, request)
			}
			step, claim, severity := f.steps()[1], result.Succeeded, result.Warning
			if !hasFlag {
				claim, severity = result.Failed, result.Error
			}
			f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "install app"))
			f.Expect(step).To(And(HaveField("Action", result.Upgrade), end(claim, result.Healthy)))
			f.Expect(step.Findings).To(ConsistOf(And(HaveField("ID", "ownership-refused"), HaveField("Severity", severity))))
		})
	}
}
