package fluxmodel

import (
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestAHookIsDoneOnlyWhenItHasEnded(t *testing.T) {
	for object, want := range map[string]status.Status{
		`{kind: Job, status: {active: 1}}`:                                       status.InProgressStatus,
		`{kind: Job, status: {conditions: [{type: Complete, status: "False"}]}}`: status.InProgressStatus,
		`{kind: Job, status: {conditions: [{type: Complete, status: "True"}]}}`:  status.CurrentStatus,
		`{kind: Job, status: {conditions: [{type: Failed, status: "True"}]}}`:    status.FailedStatus,
		`{kind: Pod, status: {phase: Running}}`:                                  status.InProgressStatus,
		`{kind: Pod, status: {phase: Succeeded}}`:                                status.CurrentStatus,
		`{kind: Pod, status: {phase: Failed}}`:                                   status.FailedStatus,
		`{kind: Deployment, status: {readyReplicas: 0}}`:                         status.CurrentStatus,
	} {
		g, body := NewWithT(t), new(unstructured.Unstructured)
		g.Expect(yaml.Unmarshal([]byte(object), &body.Object)).To(Succeed())
		g.Expect(ending(body)).To(HaveField("Status", want), object)
	}
}
