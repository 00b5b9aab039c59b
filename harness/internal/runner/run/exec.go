package run

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

// failedExec is the error of an exec that did not succeed. It says something of the release, and so is a miss and ends no run.
type failedExec struct{ result.Miss }

func (f *failedExec) Error() string { return "expected " + f.Expected + ", but " + f.Actual }

func (r *Run) exec(ctx context.Context, step script.Step) error {
	printed, err := r.runCommand(ctx, step)
	if _, unreachable := errors.AsType[*net.OpError](err); unreachable || err != nil && ctx.Err() != nil {
		return err
	}
	words, miss := shellescape.QuoteCommand(step.Command), result.Miss{Key: string(result.Exec)}
	switch {
	case err != nil:
		miss.Expected, miss.Actual = fmt.Sprintf("%s to succeed in %s", words, step.Object), err.Error()
		if step.Output != nil {
			miss.Expected += fmt.Sprintf(", and to print %s", step.Output)
		}
	case step.Output != nil && !step.Output.MatchString(printed):
		miss.Expected, miss.Actual = fmt.Sprintf("%s to print %s in %s", words, step.Output, step.Object), "it printed nothing"
		if printed != "" {
			miss.Actual = "it printed: " + command.LastLines(printed)
		}
	default:
		return nil
	}
	return &failedExec{miss}
}

func (r *Run) runCommand(ctx context.Context, step script.Step) (printed string, err error) {
	target, err := r.target(ctx, step)
	if err != nil {
		return "", err
	}
	view, err := r.recorder.View()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, step.Timeout, fmt.Errorf("it did not end within %s", step.Timeout))
	defer cancel()
	for _, pod := range view.Live.LivePods() {
		running := slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool { return c.Running })
		if !running || pod.Ref != step.Object && pod.Owner != step.Object {
			continue
		}
		return r.Cluster.Client.Exec(ctx, types.NamespacedName{Namespace: target.body.GetNamespace(), Name: pod.Ref.Name()}, step.Container, step.Command)
	}
	return "", errors.New("it has no running pod")
}

// noteMiss keeps a failed exec as a miss, unless the cluster itself is ailing. It returns any other error.
func (s *stepRunner) noteMiss(ctx context.Context, err error) error {
	failed, isMiss := errors.AsType[*failedExec](err)
	if !isMiss {
		return err
	}
	s.misses = append(s.misses, failed.Miss)
	return s.checkHealth(ctx)
}
