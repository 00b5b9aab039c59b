package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// edit patches, scales or deletes, and ends the step at that write.
func (t *taking) edit(ctx context.Context) error {
	target, err := t.target(ctx, t.step)
	if err != nil {
		return err
	}
	made, sent := state.Edit{Action: t.step.Action, Object: t.step.Object}, t.recorder.Now()
	var version uint64
	var left manifest.Fields
	if t.step.Action == result.Delete {
		version, err = t.remove(ctx, target)
	} else {
		version, left, err = t.patch(ctx, target, &made)
	}
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w", t.step.Action, t.step.Object, err)
	}
	t.evidence.Claimed = t.recorder.Now()
	view, err := t.recorder.EndWithEdit(ctx, made, version, sent, left)
	t.adopt(view)
	return err
}

// patch notes in made what changed, and what came back otherwise than it was sent.
func (t *taking) patch(ctx context.Context, target target, made *state.Edit) (version uint64, left manifest.Fields, err error) {
	var sent map[string]any
	if err := kjson.Unmarshal(t.step.Patch, &sent); err != nil {
		return 0, nil, err
	}
	answer, err := target.patch(ctx, t.step)
	if err != nil {
		return 0, nil, err
	}
	before := manifest.FieldsOf(target.body.Object)
	if left = manifest.FieldsOf(answer.Object); t.step.Action == result.Scale {
		// The answer is a Scale, which leaves out a zero.
		replicas, _, _ := unstructured.NestedInt64(answer.Object, "spec", "replicas")
		before, left = manifest.Fields{"spec.replicas": before["spec.replicas"]}, manifest.Fields{"spec.replicas": fmt.Sprint(replicas)}
	}
	made.Fields, made.Dropped = before.Differences(left), manifest.FieldsOf(sent).Unmet(left)
	// Where a list's entries have no names, a patch's positions are not the object's.
	made.Dropped = slices.DeleteFunc(made.Dropped, manifest.IsByPosition)
	if len(made.Dropped) > 0 {
		if made.Webhooks, err = t.Cluster.Client.MutatingWebhooks(ctx, target.resource, target.body); err != nil {
			return 0, nil, err
		}
	}
	version, err = strconv.ParseUint(answer.GetResourceVersion(), 10, 64)
	return version, left, err
}

// remove waits for the deletion on the timeline, since a controller may make the object anew at once.
func (t *taking) remove(ctx context.Context, target target) (version uint64, err error) {
	if err := target.remove(ctx); err != nil {
		return 0, err
	}
	err = kube.Retry(ctx, t.step.Timeout, func(context.Context) error {
		if err := t.look(); err != nil {
			return err
		}
		at := t.evidence.Events.Index(t.step.Object, timeline.Deleted)
		if at < 0 {
			return fmt.Errorf("it is still there; its finalizers are %v", target.body.GetFinalizers())
		}
		version = t.evidence.Events[at].ResourceVersion
		return nil
	})
	return version, err
}
