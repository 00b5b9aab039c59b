package observe

import (
	"bufio"
	"context"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"
)

const (
	keptLines = 20
	// A longer line is left out whole: cut in the middle of a Secret's value, it could not be redacted.
	longestLine = 4096
	cutMark     = "[earlier lines cut]"
	// logGrace is how long the log of an ended container is waited for.
	logGrace = 2 * time.Second
)

// attempt is one run of one container.
type attempt struct {
	pod       types.UID
	container string
	number    int32
}

type log struct {
	lines []string
	cut   bool
	// ended marks a container that has stopped, whose log therefore has an end.
	ended bool
	read  chan struct{}
}

// logKeeper keeps the end of containers' logs, since a delete policy may remove their pods at any moment.
type logKeeper struct {
	ctx     context.Context
	pods    corev1client.PodsGetter
	readers sync.WaitGroup

	mu   sync.Mutex
	logs map[attempt]*log
}

func newLogKeeper(ctx context.Context, pods corev1client.PodsGetter) *logKeeper {
	return &logKeeper{ctx: ctx, pods: pods, logs: map[attempt]*log{}}
}

// consider follows containers that are meant to end from their start, and reads the others once they have ended.
func (k *logKeeper) consider(seen observation) {
	pod := seen.object.Pod
	if pod == nil || seen.object.Terminating {
		return
	}
	name := types.NamespacedName{Namespace: seen.namespace, Name: seen.object.Ref.Name()}
	for _, container := range pod.Containers {
		if exit := container.Exit; exit != nil {
			options := corev1.PodLogOptions{Container: container.Name, Previous: exit.Attempt < container.Restarts}
			k.keep(attempt{seen.uid, container.Name, exit.Attempt}, name, options)
		}
		if container.Running && (pod.RunsOnce || container.Init) {
			k.keep(attempt{seen.uid, container.Name, container.Restarts}, name, corev1.PodLogOptions{Container: container.Name, Follow: true})
		}
	}
}

func (k *logKeeper) keep(key attempt, pod types.NamespacedName, options corev1.PodLogOptions) {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept := k.logs[key]
	if kept == nil {
		kept = &log{read: make(chan struct{})}
		k.logs[key] = kept
		options.TailLines = ptr.To[int64](keptLines + 1)
		k.readers.Go(func() { k.read(kept, pod, options) })
	}
	kept.ended = kept.ended || !options.Follow
}

func (k *logKeeper) read(kept *log, pod types.NamespacedName, options corev1.PodLogOptions) {
	defer close(kept.read)
	stream, err := k.pods.Pods(pod.Namespace).GetLogs(pod.Name, &options).Stream(k.ctx)
	if err != nil {
		k.add(kept, "[the log could not be read: "+err.Error()+"]")
		return
	}
	defer stream.Close()
	lines := bufio.NewReaderSize(stream, longestLine)
	for skipping := false; ; {
		line, more, err := lines.ReadLine()
		switch {
		case err != nil:
			return
		case !skipping && more:
			k.add(kept, "[a long line cut]")
		case !skipping:
			k.add(kept, string(line))
		}
		skipping = more
	}
}

func (k *logKeeper) add(kept *log, line string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept.lines = append(kept.lines, line)
	if len(kept.lines) > keptLines {
		kept.lines, kept.cut = kept.lines[1:], true
	}
}

func (k *logKeeper) tail(key attempt) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept := k.logs[key]
	switch {
	case kept == nil:
		return ""
	case kept.cut:
		return cutMark + "\n" + strings.Join(kept.lines, "\n")
	default:
		return strings.Join(kept.lines, "\n")
	}
}

// settle gives the logs of ended containers a moment to arrive.
func (k *logKeeper) settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, logGrace)
	defer cancel()
	var pending []chan struct{}
	k.mu.Lock()
	for _, kept := range k.logs {
		if kept.ended {
			pending = append(pending, kept.read)
		}
	}
	k.mu.Unlock()
	for _, read := range pending {
		select {
		case <-read:
		case <-ctx.Done():
		}
	}
}

func (k *logKeeper) wait() { k.readers.Wait() }
