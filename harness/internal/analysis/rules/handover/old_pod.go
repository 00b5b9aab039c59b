package handover

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var stuckOnOldPod = rules.Rule{
	ID: "statefulset-stuck-on-old-pod", Severity: result.Error,
	// What ails the pod comes of a template that the chart no longer has.
	Symptoms: lists.Unique(rules.UnreadyContainer, rules.AbsentPeer, []string{
		"old-pods", "image-pull", "command-not-found", "out-of-memory", "runs-as-root", "cluster-too-small",
	}),
	Cause: "A StatefulSet has a pod of an earlier template that is not ready. With the policy OrderedReady it replaces no pod until all are ready, " +
		"so neither a rollback nor a corrected upgrade reaches that pod.",
	Engines: "All. Kubernetes does this, and no engine deletes the pod.",
	Fix:     "delete the pod. The StatefulSet makes it anew from its present template, with the same volume claims.",
	Find: func(e facts.Step, report rules.Report) {
		for _, workload := range e.Ordinary() {
			pods := e.BlockingOldPods(workload.Ref)
			if len(pods) == 0 || e.Action == result.Uninstall || e.StaysUnready(workload.Ref) {
				continue
			}
			refs := lists.Map(pods, func(pod state.Object) timeline.Ref { return pod.Ref })
			f := rules.About(workload.Ref).And(refs...)
			if e.Undone {
				f = rules.About(refs...) // so as not to hide why the attempt that was rolled back failed
			}
			f = f.Blocking().Citing(e.Cited(refs, timeline.Logged, timeline.Waiting, timeline.Failed, timeline.Warned))
			f = f.Say("%s is stuck behind %s, which it made from an earlier template.", facts.At(workload), rules.Few(refs))
			f = f.Say("It does not replace a pod that is not ready, so its present template never reaches that pod.")
			report(f.WithFix("run `kubectl delete pod %s -n %s`. The new pod has the present template and the same volume claims.",
				strings.Join(lists.Map(refs, timeline.Ref.Name), " "), pods[0].Pod.Namespace))
		}
	},
}
