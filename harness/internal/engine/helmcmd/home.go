package helmcmd

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/command"
)

// Home is a new folder in which a helm command finds none of the user's settings, plugins and clusters.
type Home string

// NewHome makes a Home, which remove deletes.
func NewHome(ctx context.Context) (home Home, remove func(), err error) {
	dir, err := cache.User("helm-homes")
	if err != nil {
		return "", nil, err
	}
	path, remove, err := dir.Scratch(ctx)
	return Home(path), remove, err
}

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

const kubeconfigFile = "kubeconfig"

// usersSetting matches the variables by which Helm and client-go find settings, or a cluster around them.
var usersSetting = regexp.MustCompile(`^(HELM_|KUBE|XDG_|POD_NAMESPACE=)`)

// Command runs a binary in the home. When ctx ends, it is killed at once.
func (h Home) Command(ctx context.Context, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Args[0] = "helm" // Helm names its field manager after this
	cmd.Dir = string(h)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), usersSetting.MatchString), "HOME="+string(h), "TMPDIR="+string(h), "KUBECONFIG="+h.path(kubeconfigFile))
	// In a group of its own, the terminal's Ctrl-C does not reach it, and the kill reaches what a wrapper script has started.
	command.InOwnGroup(cmd, syscall.SIGKILL)
	cmd.WaitDelay = time.Second
	return cmd
}
