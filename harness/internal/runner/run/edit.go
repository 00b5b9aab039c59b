package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// edit patches, scales or deletes, and ends the step at that write.
func (s *stepRunner) edit(ctx context.Context) error {
	target, err := s.target(ctx, s.step)
	if err != nil {
		return err
	}
	made, sent := state.Edit{Action: s.step.Action, Object: s.step.Object}, s.recorder.Now()
	var version uint64
	var left manifest.Fields
	if s.step.Action == result.Delete {
		version, err = s.remove(ctx, target)
	} else {
		version, left, err = s.patch(ctx, target, &made)
	}
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w", s.step.Action, s.step.Object, err)
	}
	s.evidence.Claimed = s.recorder.Now()
	view, err := s.recorder.EndWithEdit(ctx, made, version, sent, left)
	s.adopt(view)
	return err
}

// patch notes in made what changed, and what came back otherwise than it was sent.
func (s *stepRunner) patch(ctx context.Context, target target, made *state.Edit) (version uint64, left manifest.Fields, err error) {
	var sent map[string]any
	if err := kjson.Unmarshal(s.step.Patch, &sent); err != nil {
		return 0, nil, err
	}
	answer, err := target.patch(ctx, s.step)
	if err != nil {
		return 0, nil, err
	}
	before := manifest.FieldsOf(target.body.Object)
	if left = manifest.FieldsOf(answer.Object); s.step.Action == result.Scale {
		// The answer is a Scale, which leaves out a zero.
		replicas, _, _ := unstructured.NestedInt64(answer.Object, "spec", "replicas")
		before, left = manifest.Fields{"spec.replicas": before["spec.replicas"]}, manifest.Fields{"spec.replicas": fmt.Sprint(replicas)}
	}
	made.Fields, made.Dropped = before.Differences(left), manifest.FieldsOf(sent).Drifted(left)
	// Where a list's entries have no names, a patch's positions are not the object's.
	made.Dropped = slices.DeleteFunc(made.Dropped, manifest.IsByPosition)
	if len(made.Dropped) > 0 {
		if made.Webhooks, err = s.Cluster.Client.MutatingWebhooks(ctx, target.resource, target.body); err != nil {
			return 0, nil, err
		}
	}
	version, err = strconv.ParseUint(answer.GetResourceVersion(), 10, 64)
	return version, left, err
}

// remove waits for the deletion on the timeline, since a controller may make the object anew at once.
func (s *stepRunner) remove(ctx context.Context, target target) (version uint64, err error) {
	if err := target.remove(ctx); err != nil {
		return 0, err
	}
	err = kube.Retry(ctx, s.step.Timeout, func(context.Context) error {
		if err := s.look(); err != nil {
			return err
		}
		at := s.evidence.Events.Index(s.step.Object, timeline.Deleted)
		if at < 0 {
			return fmt.Errorf("it is still there; its finalizers are %v", target.body.GetFinalizers())
		}
		version = s.evidence.Events[at].ResourceVersion
		return nil
	})
	return version, err
}
