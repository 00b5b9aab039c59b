package predict

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
)

// handOver describes a deployment in which one engine takes the release over from another.
func (w *walk) handOver(p *evidence.Prediction, before, next revision) {
	if before.objects == nil || before.engine.Equal(next.engine) {
		return
	}
	former := registry.Semantics(before.engine)
	p.HandOver = &evidence.HandOver{
		From: before.engine.String(), To: next.engine.String(), Now: true,
		LosesLookup:      p.Order.WithoutLookup && !former.Order.WithoutLookup,
		RunsInstallHooks: p.Semantics.AlwaysInstalls && !former.AlwaysInstalls,
	}
}
