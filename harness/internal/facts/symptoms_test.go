package facts

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

func TestWhatAnEventSays(t *testing.T) {
	const warned, waiting, failed = timeline.Warned, timeline.Waiting, timeline.Failed
	for _, c := range []struct {
		verb            timeline.Verb
		reason, message string
		want            Symptom
	}{
		{warned, "FailedMount", `[secret "a" not found, configmap "b" not found]`, Symptom{Absent: []timeline.Ref{"Secret/a", "ConfigMap/b"}}},
		{warned, "FailedCreate", `serviceaccount "a" not found`, Symptom{FailedCreate: true, Absent: []timeline.Ref{"ServiceAccount/a"}}},
		{warned, "FailedMount", "references non-existent config key: a.ini", Symptom{AbsentKey: &AbsentKey{Key: "a.ini"}}},
		{waiting, "", "couldn't find key url in Secret shop/db", Symptom{AbsentKey: &AbsentKey{"url", "Secret/db"}}},
		{waiting, "ImagePullBackOff", "", Symptom{PullFailed: true, BacksOff: true}},
		{waiting, "CreateContainerError", "no space left on device", Symptom{NodeFault: true}},
		{warned, "Unhealthy", "Startup probe failed: connection refused", Symptom{Probe: &ProbeFailure{Kind: StartupProbe, Refused: true}}},
		{warned, "Unhealthy", `Liveness probe errored: secret "a" not found`, Symptom{Probe: &ProbeFailure{WrongRequest: true}}},
		{warned, "FailedScheduling", "1 Insufficient example.com/gpu.", Symptom{Unschedulable: &Unschedulable{
			WantsOtherNodes: true, Insufficient: []corev1.ResourceName{"example.com/gpu"},
		}}},
		{failed, "OOMKilled, exit status 137", "", Symptom{OutOfMemory: true}},
		{failed, "Error, exit status 1", `secret "a" not found; OOM-killed`, Symptom{}},
	} {
		event := timeline.Event{Verb: c.verb, Reason: c.reason, Message: c.message}
		c.want.Event = event
		NewWithT(t).Expect(Of(Evidence{Events: timeline.Timeline{event}}).Symptoms()).To(Equal(Symptoms{c.want}))
	}
}

func TestAnImpliedSymptomCountsUnlessAWarningOfThisStepTellsIt(t *testing.T) {
	g := NewWithT(t)
	warning := timeline.Event{Object: "Pod/a", Verb: timeline.Warned, Message: `secret "tls" not found`}
	implied := Symptom{Event: timeline.Event{Object: "Pod/a", Verb: timeline.Warned}, Absent: []timeline.Ref{"Secret/tls"}}

	told := Of(Evidence{Events: timeline.Timeline{warning}, Implied: Symptoms{implied}})
	g.Expect(told.AbsenceReports("Pod/a", "Secret/tls").Events()).To(ConsistOf(warning))
	g.Expect(told.Cited([]timeline.Ref{"Pod/a"}, timeline.Warned)).To(ConsistOf(warning))

	expired := Of(Evidence{Earlier: timeline.Timeline{warning}, Implied: Symptoms{implied}})
	g.Expect(expired.AbsenceReports("Pod/a", "Secret/tls").Events()).To(ConsistOf(implied.Event))
	g.Expect(expired.Cited([]timeline.Ref{"Pod/a"}, timeline.Warned)).To(ConsistOf(implied.Event))
}
