package run

import (
	"cmp"
	"math"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/env/actor"
	"github.com/seatrial/seatrial/harness/result"
)

// steadyRun is how many requests in a row must be answered for a port to count as steady.
const steadyRun = 20

// request is one that has ended. It was answered if it has no failure.
type request struct {
	sent    float64
	failure string
}

// answers are those of one port, in the order of their requests.
type answers []request

func (a answers) firstAt(moment float64) int {
	at, _ := slices.BinarySearchFunc(a, moment, func(r request, moment float64) int { return cmp.Compare(r.sent, moment) })
	return at
}

func (a answers) before(moment float64) answers { return a[:a.firstAt(moment)] }

func (a answers) since(moment float64) answers { return a[a.firstAt(moment):] }

// reach reports whether every request up to the moment has ended.
func (a answers) reach(moment float64) bool { return len(a.since(moment)) > 0 }

func (a answers) endSteadily() bool { return len(a) >= steadyRun && !a.endBadly() }

func (a answers) endBadly() bool {
	return slices.ContainsFunc(a[max(0, len(a)-steadyRun):], func(r request) bool { return r.failure != "" })
}

func (a answers) count(into *result.Requests) {
	if len(a) == 0 {
		return
	}
	tenths := func(seconds float64) float64 { return math.Round(seconds*10) / 10 }
	into.Sent, into.From, into.To, into.Down = len(a), tenths(a[0].sent), tenths(a[len(a)-1].sent), a.endBadly()
	for i, r := range a {
		if r.failure == "" {
			continue
		}
		if into.Failed++; i == 0 || a[i-1].failure == "" {
			into.Outages = append(into.Outages, result.Outage{From: tenths(r.sent), Reason: r.failure})
		}
		outage := &into.Outages[len(into.Outages)-1]
		outage.To = max(tenths(r.sent+actor.AskEvery.Seconds()), tenths(outage.From+actor.AskEvery.Seconds()))
		into.LongestOutage = max(into.LongestOutage, tenths(outage.To-outage.From))
	}
}
