package run

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// answersLike has a request each tenth of a second, from second 10 on. An x failed.
func answersLike(pattern string) (all answers) {
	for i, sign := range pattern {
		all = append(all, request{10 + float64(i)/10, map[rune]string{'x': "connection refused"}[sign]})
	}
	return all
}

func TestOutagesAreCounted(t *testing.T) {
	g := NewWithT(t)
	var counted result.Requests
	answersLike("xx..x.xxx" + strings.Repeat(".", steadyRun)).since(10.15).count(&counted)
	g.Expect(counted).To(Equal(result.Requests{Sent: 27, Failed: 4, From: 10.2, To: 12.8, LongestOutage: 0.3, Outages: []result.Outage{
		{From: 10.4, To: 10.5, Reason: "connection refused"}, {From: 10.6, To: 10.9, Reason: "connection refused"},
	}}))
	answersLike("....x..").count(&counted)
	g.Expect(counted.Down).To(BeTrue())
}

func TestAPortIsSteadyOnlyAfterARunOfAnswers(t *testing.T) {
	g := NewWithT(t)
	run := strings.Repeat(".", steadyRun)
	g.Expect(answersLike("x" + run).endSteadily()).To(BeTrue())
	g.Expect(answersLike(run[1:]).endSteadily()).To(BeFalse())
	g.Expect(answersLike(run + "x" + run[1:]).endSteadily()).To(BeFalse())
	g.Expect(answersLike(run + "xxx").before(11.95).endSteadily()).To(BeTrue())
}
