package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// saying puts other words in the log of a real blocked gate.
func saying(t *testing.T, log string) evidence.Evidence {
	e := recorded(t, "init-cascade.flux", 2)
	for i := range e.Events {
		if e.Events[i].Verb == timeline.Logged {
			e.Events[i].Message = log
		}
	}
	return e
}

func TestAGatesCauseIsReadFromOtherProgramsWordsToo(t *testing.T) {
	for log, want := range map[string]string{
		`Error from server (Forbidden): pods is forbidden: User "system:serviceaccount:a:b" cannot list resource "pods" in API group "" in the namespace "a"`: "init-forbidden",
		"nc: bad address 'cach'\nwaiting for cach":                                     "init-no-such-host",
		"curl: (6) Could not resolve host: cach":                                       "init-no-such-host",
		`psql: error: could not translate host name "cach" to address`:                 "init-no-such-host",
		"Could not connect to Redis at 10.96.0.99:6379: Connection timed out":          "init-dead-address",
		"Error: connect ETIMEDOUT 10.96.0.99:6379":                                     "init-dead-address",
		`FATAL:  password authentication failed for user "app"`:                        "init-refused",
		"dial tcp 10.96.0.7:5432: connect: connection refused":                         "init-refused",
		"dial tcp 10.96.0.7:5432: i/o timeout":                                         "init-blocked", // a Service has that address
		"nc: bad address 'cach'\nresolved\nmigrating 1\nmigrating 2\nwaiting for lock": "init-blocked",
	} {
		NewWithT(t).Expect(analysis.Findings(saying(t, log))).To(ConsistOf(finding(want, result.Error), finding("init-no-deadline", result.Warning)), log)
	}
}

func TestOnlyANearMissIsSuggested(t *testing.T) {
	g := NewWithT(t)
	g.Expect(analysis.Findings(saying(t, "bad address 'cach.other.svc'"))[0].Objects).To(ContainElement(timeline.Ref("Service/cache")))
	g.Expect(analysis.Findings(saying(t, "bad address 'postgres'"))[0].Objects).To(HaveLen(1))
}
