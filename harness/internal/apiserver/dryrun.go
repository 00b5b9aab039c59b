package apiserver

import (
	"context"
	"runtime"
	"slices"

	"k8s.io/client-go/util/workqueue"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// dryRun is the answer to a create, with nothing stored. Callers share it, and must not change it.
type dryRun struct {
	Answer
	// misfits are what server-side apply holds against the form of a body that could be decoded.
	misfits []Refusal
}

// dryRunKey is all that a dry run depends on.
type dryRunKey struct {
	minor     int
	body, crd manifest.Digest
}

// dryRuns go by content, since each engine, step and values file may read the same object anew. They hold on to no body.
var dryRuns memo.Map[dryRunKey, dryRun]

// dryRun sends an object whole. The caller must hold the emulated version.
func (s Server) dryRun(o manifest.Object) dryRun {
	kind := o.Body.GroupVersionKind()
	key := dryRunKey{minor: s.minor, body: o.Digest()}
	if crd, defined := s.crds[kind.GroupKind()]; defined && manifest.IsCustomGroup(kind.Group) {
		key.crd = crd.Digest()
	}
	run, _ := dryRuns.Get(key, func() (run dryRun, _ error) {
		s.UnlessCleared(o, "create", func() bool {
			run.Answer = s.after(Absent(o), Write{Body: o.Body, Method: Whole}).Answer
			run.Stored = nil
			if wasDecoded(run.Refusals) {
				run.misfits = s.misfits(without(o.Body, run.Dropped))
			}
			return len(run.Refusals)+len(run.Warnings)+len(run.Dropped)+len(run.misfits) == 0 && !run.Schemaless
		})
		return run, nil
	})
	return run
}

func wasDecoded(refusals []Refusal) bool {
	return !slices.ContainsFunc(refusals, func(r Refusal) bool { return r.Reason != Invalid })
}

// ReviewAll works out the Review of each object, on all processors.
func (s Server) ReviewAll(objects manifest.Manifest) {
	// With more workers than processors, a few large CRDs end together.
	workqueue.ParallelizeUntil(context.Background(), 2*runtime.GOMAXPROCS(0), len(objects), func(i int) { s.Review(objects[i]) })
}
