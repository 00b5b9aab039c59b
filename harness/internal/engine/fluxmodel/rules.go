package fluxmodel

import (
	pollengine "github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/statusreaders"
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// rule replaces kstatus's own for some kinds. The zero rule replaces none.
type rule struct {
	covers func(schema.GroupKind) bool
	status func(*unstructured.Unstructured) (*status.Result, error)
}

var (
	// hookRule awaits the end of Jobs and Pods, and takes any other hook as done.
	hookRule = rule{func(schema.GroupKind) bool { return true }, ending}
	// jobRule awaits the end of Jobs, where kstatus is content once they have started.
	jobRule = rule{func(kind schema.GroupKind) bool { return kind == schema.GroupKind{Group: "batch", Kind: "Job"} }, endingUnlessSuspended}
)

func (r rule) readers(mapper meta.RESTMapper) []pollengine.StatusReader {
	if r.covers == nil {
		return nil
	}
	return []pollengine.StatusReader{ruleReader{statusreaders.NewGenericStatusReader(mapper, r.status), r}}
}

type ruleReader struct {
	pollengine.StatusReader
	rule rule
}

func (r ruleReader) Supports(kind schema.GroupKind) bool { return r.rule.covers(kind) }

func endingUnlessSuspended(job *unstructured.Unstructured) (*status.Result, error) {
	if suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend"); suspended {
		return &status.Result{Status: status.CurrentStatus}, nil
	}
	return ending(job)
}

func ending(body *unstructured.Unstructured) (*status.Result, error) {
	var succeeded, failed bool
	switch body.GetKind() {
	case "Job":
		job, err := status.GetObjectWithConditions(body.Object)
		if err != nil {
			return nil, err
		}
		for _, condition := range job.Status.Conditions {
			succeeded = succeeded || condition.Type == "Complete" && condition.Status == corev1.ConditionTrue
			failed = failed || condition.Type == "Failed" && condition.Status == corev1.ConditionTrue
		}
	case "Pod":
		phase := corev1.PodPhase(status.GetStringField(body.Object, ".status.phase", ""))
		succeeded, failed = phase == corev1.PodSucceeded, phase == corev1.PodFailed
	default:
		succeeded = true
	}
	switch {
	case failed:
		return &status.Result{Status: status.FailedStatus}, nil
	case succeeded:
		return &status.Result{Status: status.CurrentStatus}, nil
	default:
		return &status.Result{Status: status.InProgressStatus}, nil
	}
}
