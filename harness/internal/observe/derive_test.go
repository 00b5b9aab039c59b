package observe

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func object(g *WithT, text string) *unstructured.Unstructured {
	body := new(unstructured.Unstructured)
	g.Expect(yaml.Unmarshal([]byte(text), body)).To(Succeed())
	return body
}

// stored gives the objects rising resource versions. One that starts with a dash is a deletion.
func stored(g *WithT, writes ...string) []observation {
	var all []observation
	names := manifest.NewNames("", func(schema.GroupKind) bool { return false }, nil)
	for i, text := range writes {
		deleted := text[0] == '-'
		if deleted {
			text = text[1:]
		}
		body := object(g, text)
		body.SetResourceVersion(fmt.Sprint(i + 1))
		seen, relevant, err := newObservation(body, names)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(relevant).To(BeTrue())
		seen.deleted = deleted
		all = append(all, seen)
	}
	return all
}

func noLogs(attempt) string { return "" }

func told(view View) (lines []string) {
	for _, event := range view.Events {
		lines = append(lines, event.String())
	}
	return lines
}

func secret(uid, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: db, uid: %s}, data: {password: %s}}`, uid, value)
}

func pod(name, owner, labels, status string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, uid: %[1]s, labels: {%s}, ownerReferences: [{controller: true, %s}]},
		spec: {restartPolicy: Never, containers: [{name: c, envFrom: [{secretRef: {name: db}}]}]}, status: {%s}}`, name, labels, owner, status)
}

func TestEventsFollowTheStoreWhateverTheOrderOfDelivery(t *testing.T) {
	g := NewWithT(t)
	const job, ofJob = `{apiVersion: batch/v1, kind: Job, metadata: {name: m, uid: m}, status: {%s}}`, `kind: Job, name: m, uid: m`
	observations := stored(g,
		fmt.Sprintf(job, ""),
		pod("m-1", ofJob, "", ""),
		pod("m-1", ofJob, "", `containerStatuses: [{name: c, state: {waiting: {reason: CreateContainerConfigError}}}]`),
		secret("s", "aHVudGVyMg=="),
		pod("m-1", ofJob, "", `phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 3, reason: Error}}}]`),
		fmt.Sprintf(job, `conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]`),
	)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(observations), func(i, j int) { observations[i], observations[j] = observations[j], observations[i] })
		view := derive(observations, 0, func(attempt) string { return "it broke" })
		g.Expect(told(view)).To(Equal([]string{
			"Job/m created", "Pod/m-1 created", "Pod/m-1 [c] waiting: CreateContainerConfigError", "Secret/db created",
			"Job/m started", "Pod/m-1 [c] started", "Pod/m-1 [c] logged: it broke", "Pod/m-1 [c] failed: Error, exit status 3",
			"Pod/m-1 failed", "Job/m failed: BackoffLimitExceeded",
		}))
		g.Expect(view.Events[1].Missing).To(ConsistOf(timeline.Ref("Secret/db")))
	}
}

func TestAnExitIsKnownAfterTheKubeletHasForgottenIt(t *testing.T) {
	g := NewWithT(t)
	const owner = `kind: StatefulSet, name: app, uid: app`
	view := derive(stored(g,
		pod("app-0", owner, "", `containerStatuses: [{name: c, state: {terminated: {exitCode: 3}}}]`),
		pod("app-0", owner, "", `containerStatuses: [{name: c, restartCount: 1, state: {running: {}}, lastState: {}}]`),
	), 0, noLogs)
	g.Expect(view.Live[0].Pod.Containers).To(ConsistOf(And(HaveField("Running", true), HaveField("Exit.Code", BeEquivalentTo(3)))))
}

func TestASecretShowsOnlyWhetherItChanged(t *testing.T) {
	g := NewWithT(t)
	view := derive(stored(g,
		secret("a", "aHVudGVyMg=="), "-"+secret("a", "aHVudGVyMg=="),
		secret("b", "aHVudGVyMg=="), "-"+secret("b", "aHVudGVyMg=="),
		secret("c", "b3RoZXI="),
	), 0, noLogs)
	g.Expect(told(view)).To(Equal([]string{
		"Secret/db created", "Secret/db deleted", "Secret/db created", "Secret/db deleted", "Secret/db created", "Secret/db changed: data.password",
	}))
	g.Expect(view.Events[2].Again).To(BeTrue())
	view.Fields = nil // they never leave the process
	g.Expect(json.Marshal(view)).NotTo(Or(ContainSubstring("aHVudGVyMg"), ContainSubstring("hunter2"), ContainSubstring("b3RoZXI")))
}

func TestOnlyANewTemplateIsARollout(t *testing.T) {
	g := NewWithT(t)
	const set = `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s, uid: %[1]s, ownerReferences: [{controller: true, kind: Deployment, name: app, uid: d}]}}`
	view := derive(stored(g,
		fmt.Sprintf(set, "old"),
		pod("first", "kind: ReplicaSet, name: old, uid: old", "pod-template-hash: a", ""),
		pod("scaled", "kind: ReplicaSet, name: old, uid: old", "pod-template-hash: a", ""),
		fmt.Sprintf(set, "new"),
		pod("next", "kind: ReplicaSet, name: new, uid: new", "pod-template-hash: b", ""),
	), 0, noLogs)
	g.Expect(told(view)).To(Equal([]string{"Pod/first created", "Pod/scaled created", "Pod/next created", "Deployment/app rolled"}))
	g.Expect(view.Live).To(HaveEach(HaveField("Owner", timeline.Ref("Deployment/app"))))
}
