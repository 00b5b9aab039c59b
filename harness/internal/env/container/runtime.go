// Package container drives Docker or Podman through its command line.
package container

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// Runtime is a container runtime, by the name of its command.
type Runtime string

// The runtimes that can host a cluster.
const (
	Docker Runtime = "docker"
	Podman Runtime = "podman"
)

const (
	runtimeVariable = "SEATRIAL_RUNTIME"
	answerTimeout   = 20 * time.Second
)

// ErrNoRuntime means that no container runtime answered.
var ErrNoRuntime = errors.New("no container runtime answers")

// Detect returns the first runtime that answers, Docker before Podman.
// If SEATRIAL_RUNTIME names one, only that one is asked.
func Detect(ctx context.Context) (Runtime, error) {
	if runtime.GOOS == "windows" {
		return "", fmt.Errorf("%w: seatrial starts a cluster only on Linux and macOS; on Windows, use WSL 2. lint and diagnose need no runtime", ErrNoRuntime)
	}
	candidates := []Runtime{Docker, Podman}
	forced, err := Forced()
	if err != nil {
		return "", err
	}
	if forced != "" {
		candidates = []Runtime{forced}
	}
	var refusals []error
	for _, candidate := range candidates {
		err := candidate.answer(ctx)
		if err == nil {
			return candidate, nil
		}
		refusals = append(refusals, err)
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", fmt.Errorf("%w; start Docker, or install Podman:\n%w", ErrNoRuntime, errors.Join(refusals...))
}

// Forced returns the runtime that SEATRIAL_RUNTIME names, or "" if it is unset.
func Forced() (Runtime, error) {
	switch forced := Runtime(os.Getenv(runtimeVariable)); forced {
	case "", Docker, Podman:
		return forced, nil
	default:
		return "", fmt.Errorf("%s is %q: want docker or podman", runtimeVariable, forced)
	}
}

// answer asks the runtime itself, since a client with no daemon is common.
func (r Runtime) answer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := r.Configure(ctx); err != nil {
		return err
	}
	if r == Docker {
		// Podman's docker shim has no such field, so it is found under its own name.
		version, err := r.Command("info", "--format", "{{.ServerVersion}}").Output(ctx)
		if err == nil && version == "" {
			return errors.New("docker: its daemon does not answer")
		}
		return err
	}
	return r.Command("ps", "--quiet").Run(ctx)
}

// HasCgroupV1 tells whether the runtime's host, which may be a virtual machine, is on the first version of cgroups.
func (r Runtime) HasCgroupV1(ctx context.Context) (bool, error) {
	field := "{{.Host.CgroupsVersion}}"
	if r == Docker {
		field = "{{.CgroupVersion}}"
	}
	version, err := r.Command("info", "--format", field).Output(ctx)
	return strings.TrimPrefix(version, "v") == "1", err
}

// Kind makes and deletes clusters on the runtime.
func (r Runtime) Kind(options ...kind.ProviderOption) *kind.Provider {
	provider := kind.ProviderWithDocker()
	if r == Podman {
		provider = kind.ProviderWithPodman()
	}
	return kind.NewProvider(append(options, provider)...)
}

// Command describes a run of the runtime's client.
func (r Runtime) Command(args ...string) command.Command {
	return command.New(string(r), args...)
}

// Shell describes a run of a bash script in a container. The script sees args as $1, $2 and so on.
func (r Runtime) Shell(container, script string, args ...string) command.Command {
	return r.Command(append([]string{"exec", "--interactive", container, "bash", "-euo", "pipefail", "-c", script, "bash"}, args...)...)
}

// HasImage tells whether the runtime holds an image of that name. It asks no registry.
func (r Runtime) HasImage(ctx context.Context, ref string) bool {
	return r.Command("image", "inspect", "--format", "{{.Id}}", "--", ref).Run(ctx) == nil
}

// Load gives the runtime an image archive on standard input, since Docker from Snap may not open files in hidden folders.
func (r Runtime) Load(ctx context.Context, archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	load := r.Command("load")
	load.Stdin = file
	return errors.Join(load.Run(ctx), file.Close())
}

// ExplainRefusal adds the likely cause to a refused connection, if the runtime's daemon is reached over the network.
func (r Runtime) ExplainRefusal(err error) error {
	variable := map[Runtime]string{Docker: "DOCKER_HOST", Podman: "CONTAINER_HOST"}[r]
	scheme, _, _ := strings.Cut(os.Getenv(variable), "://")
	if !errors.Is(err, syscall.ECONNREFUSED) || scheme != "tcp" && scheme != "ssh" {
		return err
	}
	return fmt.Errorf("%w\nThe API server listens only on the loopback interface of the machine that %s names. Run seatrial on that machine, or use --kubeconfig", err, variable)
}

// Containers names the containers, running or not, that carry a label ("key=value").
func (r Runtime) Containers(ctx context.Context, label string) ([]string, error) {
	names, err := r.Command("ps", "--all", "--filter", "label="+label, "--format", "{{.Names}}").Output(ctx)
	return strings.Fields(names), err
}

// Remove kills a container and removes it with its anonymous volumes.
func (r Runtime) Remove(ctx context.Context, container string) error {
	// Unlike Docker, Podman waits for a polite stop unless told not to. Podman 3 cannot be told.
	if r == Podman && r.Command("rm", "--force", "--time=0", "--volumes", container).Run(ctx) == nil {
		return nil
	}
	return r.Command("rm", "--force", "--volumes", container).Run(ctx)
}

// RemoveVolumes removes the volumes that carry a label.
func (r Runtime) RemoveVolumes(ctx context.Context, label string) error {
	names, err := r.Command("volume", "ls", "--quiet", "--filter", "label="+label).Output(ctx)
	if err != nil || names == "" {
		return err
	}
	return r.Command(append([]string{"volume", "rm", "--force"}, strings.Fields(names)...)...).Run(ctx)
}
