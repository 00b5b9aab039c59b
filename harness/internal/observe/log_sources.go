package observe

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// LogSource is one attempt of a container.
type LogSource struct {
	Namespace, Pod, Container string
	Attempt                   int32
	// previous marks an attempt after which another has started.
	previous bool
}

// Key is where Listing.Logs holds the attempt's log.
func (s LogSource) Key() string {
	return fmt.Sprintf("%s/%s/%s/%d", s.Namespace, s.Pod, s.Container, s.Attempt)
}

// LogSources lists the attempts whose logs may tell why a pod is not ready, or has not completed.
func LogSources(pod *corev1.Pod) (sources []LogSource) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		runs := runsOf(status)
		for i, run := range runs {
			isLatest := i == len(runs)-1
			serves := isLatest && run.end == nil && status.Ready && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
			if !serves && (isLatest || runs[i+1].end == nil) {
				sources = append(sources, LogSource{pod.Namespace, pod.Name, status.Name, run.attempt, !isLatest})
			}
		}
	}
	return sources
}

// Read gives the end of the log, as a recorder keeps it.
func (s LogSource) Read(ctx context.Context, pods corev1client.PodsGetter) (string, error) {
	keeper, kept := newLogKeeper(ctx, pods), &log{}
	keeper.logs[attempt{}] = kept
	err := keeper.read(ctx, kept, types.NamespacedName{Namespace: s.Namespace, Name: s.Pod}, corev1.PodLogOptions{Container: s.Container, Previous: s.previous})
	if err == nil {
		// A line that was cut off could end within a Secret's value.
		err = context.Cause(ctx)
	}
	if err != nil {
		return "", err
	}
	return keeper.tail(attempt{}), nil
}
