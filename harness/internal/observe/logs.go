package observe

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/facts"
)

const (
	keptLines = 20
	// readLines is how far back a line is looked for that says what went wrong. A stack trace may follow it.
	readLines = 200
	// A longer line is left out whole: cut in the middle of a Secret's value, it could not be redacted.
	longestLine = 4096
	// CutMark stands in a log for the lines that were not kept.
	CutMark = "[earlier lines cut]"
	// logGrace is how long the log of an ended container is waited for.
	logGrace = 2 * time.Second
	// sampleLimit is for the log of a running container, of which nothing else is known. A busy kubelet takes seconds to serve it.
	sampleLimit = 20 * time.Second
)

// attempt is one run of one container.
type attempt struct {
	pod       types.UID
	container string
	number    int32
}

type log struct {
	lines []string
	// earlier holds the lines before those, of which at most one is kept in the end.
	earlier []string
	// text is what tail last made of them. It is empty once they have changed.
	text string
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
	// unready holds, for each pod, the long-running containers that are not ready now.
	unready map[types.UID][]*sample
}

// sample is the end of a running container's log when it was last read. Nearly every container is unready for a moment,
// so these are read only before a verdict, and never followed.
type sample struct {
	attempt
	name types.NamespacedName
	log  *log
}

func newLogKeeper(ctx context.Context, pods corev1client.PodsGetter) *logKeeper {
	return &logKeeper{ctx: ctx, pods: pods, logs: map[attempt]*log{}, unready: map[types.UID][]*sample{}}
}

// consider follows containers that are meant to end from their start, and reads the others once they have ended.
func (k *logKeeper) consider(seen observation) {
	pod := seen.object.Pod
	if pod == nil {
		return
	}
	name := types.NamespacedName{Namespace: seen.namespace, Name: seen.object.Ref.Name()}
	var unready []attempt
	defer func() { k.noteUnready(seen.uid, name, unready) }()
	if seen.object.Terminating {
		return
	}
	for _, container := range pod.Containers {
		if exit := container.Exit; exit != nil {
			options := corev1.PodLogOptions{Container: container.Name, Previous: exit.Attempt < container.Restarts}
			k.keep(attempt{seen.uid, container.Name, exit.Attempt}, name, options)
		}
		if container.Running && (pod.RunsOnce || container.Init) {
			k.keep(attempt{seen.uid, container.Name, container.Restarts}, name, corev1.PodLogOptions{Container: container.Name, Follow: true})
		} else if container.Running && !container.Ready {
			unready = append(unready, attempt{seen.uid, container.Name, container.Restarts})
		}
	}
}

func (k *logKeeper) noteUnready(pod types.UID, name types.NamespacedName, attempts []attempt) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var samples []*sample
	for _, key := range attempts {
		samples = append(samples, cmp.Or(k.sampleOf(key), &sample{attempt: key, name: name}))
	}
	if k.unready[pod] = samples; samples == nil {
		delete(k.unready, pod)
	}
}

// sampleOf needs k.mu.
func (k *logKeeper) sampleOf(key attempt) *sample {
	for _, s := range k.unready[key.pod] {
		if s.attempt == key {
			return s
		}
	}
	return nil
}

// resample keeps the earlier sample if the log cannot be read in time.
func (k *logKeeper) resample(ctx context.Context, s *sample) {
	ctx, cancel := context.WithTimeout(ctx, sampleLimit)
	defer cancel()
	fresh := &log{}
	if k.read(ctx, fresh, s.name, corev1.PodLogOptions{Container: s.container}) == nil && ctx.Err() == nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		s.log = fresh
	}
}

func (k *logKeeper) keep(key attempt, pod types.NamespacedName, options corev1.PodLogOptions) {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept := k.logs[key]
	if kept == nil {
		kept = &log{read: make(chan struct{})}
		k.logs[key] = kept
		k.readers.Go(func() {
			defer close(kept.read)
			if err := k.read(k.ctx, kept, pod, options); err != nil {
				k.add(kept, "[the log could not be read: "+err.Error()+"]")
			}
		})
	}
	kept.ended = kept.ended || !options.Follow
}

// read fails only if the log cannot be opened.
func (k *logKeeper) read(ctx context.Context, kept *log, pod types.NamespacedName, options corev1.PodLogOptions) error {
	options.TailLines = ptr.To[int64](readLines)
	stream, err := k.pods.Pods(pod.Namespace).GetLogs(pod.Name, &options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	k.addAll(kept, stream)
	return nil
}

func (k *logKeeper) addAll(kept *log, stream io.Reader) {
	lines := bufio.NewReaderSize(stream, longestLine)
	for skipping := false; ; {
		line, more, err := lines.ReadLine()
		switch {
		case err != nil:
			return
		case bytes.HasPrefix(line, []byte("unable to retrieve container logs for ")): // the kubelet's answer for a container that it has removed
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
		kept.earlier = append(kept.earlier[max(0, len(kept.earlier)+keptLines+1-readLines):], kept.lines[0])
		kept.lines = kept.lines[1:]
	}
	kept.text = ""
}

func (k *logKeeper) tail(key attempt) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	kept := k.logs[key]
	if s := k.sampleOf(key); kept == nil && s != nil {
		kept = s.log
	}
	if kept == nil {
		return ""
	}
	if kept.text == "" {
		kept.text = strings.Join(append(kept.start(), kept.lines...), "\n")
	}
	return kept.text
}

// start stands for the earlier lines. It has the weightiest of them, if that says more than any line of the end.
func (l *log) start() []string {
	if len(l.earlier) == 0 {
		return nil
	}
	start, heaviest := []string{CutMark}, facts.PlainLine
	for _, line := range l.lines {
		heaviest = max(heaviest, facts.WeightOf(line))
	}
	for _, line := range slices.Backward(l.earlier) {
		if weight := facts.WeightOf(line); weight > heaviest {
			start, heaviest = []string{line, CutMark}, weight
		}
	}
	return start
}

// settle gives the logs of ended containers a moment to arrive, and reads those of unready containers.
func (k *logKeeper) settle(ctx context.Context) {
	grace, cancel := context.WithTimeout(ctx, logGrace)
	defer cancel()
	var pending []chan struct{}
	k.mu.Lock()
	for _, kept := range k.logs {
		if kept.ended {
			pending = append(pending, kept.read)
		}
	}
	var samplers sync.WaitGroup
	defer samplers.Wait()
	for _, samples := range k.unready {
		for _, s := range samples {
			samplers.Go(func() { k.resample(ctx, s) })
		}
	}
	k.mu.Unlock()
	for _, read := range pending {
		select {
		case <-read:
		case <-grace.Done():
		}
	}
}

func (k *logKeeper) wait() { k.readers.Wait() }
