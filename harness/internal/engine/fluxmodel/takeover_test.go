package fluxmodel

import (
	"context"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/result"
)

// takeOver puts a new model in the place of the release's engine.
func takeOver(t *testing.T, r *sdktest.Release) {
	construct, err := Definition().Build(t.Context(), engine.Sources{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	r.Release = construct(engine.ClusterInfo{Client: r.Client}).Open(engine.Target{Name: "app", ID: "run-1", Namespace: "ns"})
}

func TestAReleaseOfHelm3IsUpgradedFromTheClient(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, helm3.Definition(), sdktest.Settings)
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	takeOver(t, r)
	g.Expect(r.Claim(result.Upgrade, "blue")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("blue"))
	g.Expect(r.Server.TakeRequests()).NotTo(ContainElement(ContainSubstring("force=true")))
}

func TestAPendingRevisionIsUnlocked(t *testing.T) {
	g, r := installed(t)
	ctx, kill := context.WithCancelCause(t.Context())
	defer kill(nil)
	r.Server.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Method == http.MethodPatch {
			kill(engine.ErrKilled)
		}
		return false
	})
	g.Expect(r.Take(ctx, result.Upgrade, "blue")).To(HaveField("Claim", result.Stuck))
	g.Expect(r.Status(t.Context())).To(ContainSubstring(`"revision":2,"status":"pending-upgrade"`))
	takeOver(t, r)
	g.Expect(r.Claim(result.Upgrade, "blue")).To(Equal(result.Succeeded))
	g.Expect(r.Status(t.Context())).To(ContainSubstring(`"revision":3,"status":"deployed"`))
}
