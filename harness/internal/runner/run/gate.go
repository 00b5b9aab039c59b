package run

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The gate is a hook that is added to the chart for the try which is killed. It comes last in its phase and never ends,
// so the engine is killed at the same point however quick the chart is. It is a suspended Job, which has no pod.
const (
	gateName = lifecycle.GateName
	gateRef  = lifecycle.Gate

	gateTemplate = `apiVersion: batch/v1
kind: Job
metadata:
  name: %[1]s
  annotations:
    helm.sh/hook: %[2]s-install,%[2]s-upgrade
    helm.sh/hook-weight: "2147483647"
spec:
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: never-started
          image: seatrial.invalid/never-pulled:1
`
)

func withGate(original *chart.Chart, phase lifecycle.Phase) (*chart.Chart, error) {
	when := "pre"
	if phase == lifecycle.Post {
		when = "post"
	}
	return original.WithTemplate(gateName+".yaml", fmt.Sprintf(gateTemplate, gateName, when))
}

func (s *stepRunner) atGate() bool {
	return s.gated && s.evidence.Events.Has(gateRef, timeline.Created)
}

func (r *Run) removeGate(ctx context.Context) error {
	gate, err := r.Cluster.Client.Find(ctx, batchv1.SchemeGroupVersion.WithResource("jobs"), r.Namespace, gateName)
	if err != nil {
		return kube.IgnoreNotFound(err)
	}
	return r.Cluster.Client.Remove(ctx, gate, func(string) bool { return true })
}
