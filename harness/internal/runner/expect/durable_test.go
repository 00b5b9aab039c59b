package expect

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestDurableHealthNeedsBothLooksAndACalmWindow(t *testing.T) {
	misses := func(want scenario.Durable, recheck *result.Recheck) []result.Miss {
		return Check(scenario.Expectation{Durable: &want}, []result.Step{{Status: result.Judged, Recheck: recheck}})
	}
	backedOff := func(ago float64) *result.Recheck { return &result.Recheck{Reality: result.Healthy, BackOffAgo: &ago} }
	g := NewWithT(t)
	g.Expect(Apart(scenario.Expectation{Durable: &scenario.Durable{}})).To(Equal(20 * time.Second))
	g.Expect(misses(scenario.Durable{}, backedOff(61))).To(BeEmpty())
	g.Expect(misses(scenario.Durable{}, backedOff(59))).To(ConsistOf(HaveField("Actual", ContainSubstring("59s before"))))
	g.Expect(misses(scenario.Durable{Calm: 30 * time.Second}, backedOff(59))).To(BeEmpty())
	g.Expect(misses(scenario.Durable{}, &result.Recheck{After: 20, Reality: result.Unhealthy})).To(ConsistOf(HaveField("Actual", "it was unhealthy 20s later")))

	brief := scenario.Durable{Holds: new(false)}
	g.Expect(misses(brief, backedOff(5))).To(BeEmpty())
	g.Expect(misses(brief, backedOff(61))).To(ConsistOf(HaveField("Actual", "it lasted")))
	g.Expect(misses(brief, nil)).To(ConsistOf(HaveField("Actual", "it was never healthy")))
}
