package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
	kindlog "sigs.k8s.io/kind/pkg/log"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/container"
)

const removalRetry = 200 * time.Millisecond

// initWatcher is a logger for kind that only looks for the start and the end of kubeadm init. kind waits for its calls.
type initWatcher struct {
	kindlog.NoopLogger
	kindlog.NoopInfoLogger
	starting, ended func()
}

func (w initWatcher) V(kindlog.Level) kindlog.InfoLogger { return w }

func (w initWatcher) Infof(format string, args ...any) {
	if strings.Contains(fmt.Sprintf(format, args...), "• Starting control-plane") {
		w.starting()
	}
}

func (w initWatcher) Info(message string) {
	if strings.Contains(message, "control-plane has initialized successfully") {
		w.ended()
	}
}

// startKind returns only when kind has, so that nothing can be created behind a clean-up's back.
// It calls nodesUp if it can tell before then that every node is.
func (c *Cluster) startKind(ctx context.Context, config *v1alpha4.Cluster, nodesUp func()) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	watcher := initWatcher{ended: func() {}, starting: func() {
		// This goes before kubeadm starts the API server. A mount would not do: the runtime may not see this machine's files.
		if err := c.writeOnNode(ctx, auditPolicyFile, auditPolicy); err != nil {
			giveUp(fmt.Errorf("write the audit policy: %w", err))
		}
	}}
	if c.record.Workers == 0 {
		watcher.ended = nodesUp
	}
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = c.record.Runtime.Kind(kind.ProviderWithLogger(watcher)).Create(c.name,
			kind.CreateWithV1Alpha4Config(config),
			kind.CreateWithKubeconfigPath(c.KubeconfigPath()),
			kind.CreateWithRetain(true), // Delete does that, and more thoroughly.
		)
	}()

	select {
	case <-ended:
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if failed := kindexec.RunErrorForError(err); failed != nil {
			// kubeadm ends with a stack trace, which would crowd out its error.
			output, _, _ := strings.Cut(string(failed.Output), "\nk8s.io/kubernetes/cmd/kubeadm/")
			return fmt.Errorf("%w\n%s", err, command.LastLines(output))
		}
		return err
	case <-ctx.Done():
	}

	// kind takes no context, but it fails at once when its node is taken away.
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	for {
		_ = c.removeContainers(cleanup) // Delete tries again, and reports.
		select {
		case <-ended:
			return context.Cause(ctx)
		case <-cleanup.Done():
			return context.Cause(ctx)
		case <-time.After(removalRetry):
		}
	}
}

// ensureKernelModules makes the folder that kind mounts. Docker would do so itself.
func ensureKernelModules(r container.Runtime) error {
	const modules = "/lib/modules"
	if _, err := os.Stat(modules); r != container.Podman || runtime.GOOS != "linux" || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(modules, 0o755); err != nil {
		return fmt.Errorf("kind needs %[1]s to exist; run: sudo mkdir -p %[1]s (%[2]w)", modules, err)
	}
	return nil
}
