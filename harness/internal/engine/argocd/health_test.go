package argocd

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

// answerRefreshes gives each refresh the next status, and any further one the last.
func answerRefreshes(ctx context.Context, r *release, cluster *kubetest.Cluster, statuses ...string) {
	for answered := 0; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if cluster.Get("apps", "Application/a").GetAnnotations()[refreshAnnotation] == "" {
			continue
		}
		status := statuses[min(answered, len(statuses)-1)]
		answered++
		_ = kube.Merge(ctx, r.applications(), r.name(), fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}, "status": %s}`, refreshAnnotation, status))
	}
}

func TestHealthThatLeavesOutAnUnseenObjectIsNoSuccess(t *testing.T) {
	const status = `{"health": {"status": %q}, "resources": [{"kind": "Deployment", "name": "web", "status": %q}]}`
	unseen, seen := fmt.Sprintf(status, "Healthy", "OutOfSync"), fmt.Sprintf(status, "Progressing", "Synced")
	await := func(statuses ...string) (claim result.Claim, err error) {
		synctest.Test(t, func(t *testing.T) {
			cluster := kubetest.New(t, "apps")
			r := releaseOn(cluster, "{}")
			ctx, cancel := context.WithCancel(t.Context())
			go answerRefreshes(ctx, r, cluster, statuses...)
			outcome, waitErr := r.awaitHealth(ctx, time.Minute)
			claim, err = outcome.Claim, waitErr
			cancel()
			time.Sleep(time.Second)
		})
		return claim, err
	}
	g := NewWithT(t)
	g.Expect(await(unseen, seen)).Error().To(MatchError(errTimeout))
	g.Expect(await(unseen)).To(Equal(result.Succeeded), "an object may stay OutOfSync for good")
}
