package batch

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

// takingTurns is three runs of 40 s each that share a ClusterRole.
const takingTurns = "engines: [helm3, helm4, argocd], " + role + hangs

// withSpares makes the batch a check on a temporary cluster, on a machine with room for more. Each further one takes 10 s to start.
func (f *fixture) withSpares(edit func(*fakeEnvironment)) *[]*fakeEnvironment {
	f.unexpected()
	f.env.temporary, f.env.room = true, 8
	var spares []*fakeEnvironment
	f.batch.Spare = func(*env.Cluster) Environment {
		cluster := kubetest.New(f.t)
		spare := &fakeEnvironment{
			fake: cluster, cluster: env.Cluster{ClusterInfo: cluster.Info()}, engine: &enginetest.Engine{Cluster: cluster.Info()},
			errs: map[string]error{}, boot: 10 * time.Second,
		}
		if spares = append(spares, spare); edit != nil {
			edit(spare)
		}
		return spare
	}
	return &spares
}

// timed makes the batch, all of whose runs must reach their time-out.
func (f *fixture) timed() time.Duration {
	began := time.Now()
	f.Expect(f.runs()).To(HaveEach(HaveField("Steps", ConsistOf(HaveField("StuckBy", result.Timeout)))))
	return time.Since(began)
}

func TestRunsThatWouldTakeTurnsGetClustersOfTheirOwn(t *testing.T) {
	given(t, func(f *fixture) {
		spares := f.withSpares(nil)
		f.Expect(f.timed()).To(BeNumerically("<", 80*time.Second))
		f.Expect(*spares).To(HaveLen(2))
		for _, spare := range *spares {
			f.Expect(spare.engine.Calls()).To(HaveExactElements("install app", "close app"))
			f.Expect(spare.calls).To(ContainElements("pull", "close"))
		}
	}, takingTurns)
}

func TestNoFurtherClusterStartsUnlessItIsSafeOrAskedFor(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*fixture)
		spares int
	}{
		"on the kept cluster":        {func(f *fixture) { f.env.temporary = false }, 0},
		"the same, with --clusters":  {func(f *fixture) { f.env.temporary, f.batch.Options.Clusters = false, 2 }, 1},
		"for scenarios":              {func(f *fixture) { f.batch.PrePull = false }, 0},
		"on a small machine":         {func(f *fixture) { f.env.room = 0 }, 0},
		"on a machine that fits two": {func(f *fixture) { f.env.room = 2 }, 1},
		"with --clusters 1":          {func(f *fixture) { f.batch.Options.Clusters = 1 }, 0},
		"with --parallel 1":          {func(f *fixture) { f.batch.Options.Parallel = 1 }, 0},
		"with --keep":                {func(f *fixture) { f.batch.Options.Keep = KeepAlways }, 0},
	} {
		given(t, func(f *fixture) {
			spares := f.withSpares(nil)
			c.change(f)
			f.timed()
			f.Expect(*spares).To(HaveLen(c.spares), name)
		}, takingTurns)
	}
	given(t, func(f *fixture) {
		spares := f.withSpares(nil)
		f.timed()
		f.Expect(*spares).To(BeEmpty(), "for runs that go side by side")
	}, onHelms+hangs)
}

func TestRunsDoNotWaitForAFurtherClusterThatFailsOrIsLate(t *testing.T) {
	for name, edit := range map[string]func(*fakeEnvironment){
		"it fails to start": func(e *fakeEnvironment) { e.errs["cluster"] = errFault },
		"it lacks an image": func(e *fakeEnvironment) { e.missing = map[string]error{webImage: errFault} },
		"it is late":        func(e *fakeEnvironment) { e.boot = time.Hour },
	} {
		given(t, func(f *fixture) {
			spares := f.withSpares(edit)
			f.Expect(f.timed()).To(BeNumerically("~", 130*time.Second, 10*time.Second), name)
			f.Expect(*spares).To(HaveLen(1), name)
			f.Expect((*spares)[0].calls).To(ContainElement("close"), name)
			f.Expect((*spares)[0].engine.Calls()).To(BeEmpty(), name)
		}, takingTurns)
	}
}
