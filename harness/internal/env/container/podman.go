package container

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

const (
	podmanConfVariable = "CONTAINERS_CONF"
	// Podman 4.5 and later read this file after all others.
	podmanOverrideVariable = "CONTAINERS_CONF_OVERRIDE"
)

// podmanOverride lifts the limit of 2,048 processes and threads, which a node shares with all its pods.
const podmanOverride = "[containers]\npids_limit = 0\n"

// confinedPodmanConf asks for no limit that would have to be raised, and for nothing of systemd's.
const confinedPodmanConf = `[containers]
default_ulimits = ["nofile=%[1]d:%[1]d", "nproc=30000:30000"]
log_driver = "k8s-file"
pids_limit = -1

[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"

[network]
network_backend = "netavark"
`

// Configure lets a node on Podman run many pods, also where root may not raise resource limits, as in a sandbox or a CI container.
// When the user has set CONTAINERS_CONF, it does nothing.
//
// It sets a variable for the whole process, because kind starts Podman with the process's environment.
func (r Runtime) Configure(ctx context.Context) error {
	if r != Podman || os.Getenv(podmanConfVariable) != "" {
		return nil
	}
	if !confinedRoot() {
		return setPodmanConf(ctx, podmanOverrideVariable, podmanOverride)
	}
	openFiles, err := mostOpenFiles()
	if err != nil {
		return fmt.Errorf("read the limit on open files: %w", err)
	}
	return setPodmanConf(ctx, podmanConfVariable, fmt.Sprintf(confinedPodmanConf, openFiles))
}

// setPodmanConf points a variable at a file that holds conf, unless the variable is set.
func setPodmanConf(ctx context.Context, variable, conf string) error {
	if os.Getenv(variable) != "" {
		return nil
	}
	dir, err := cache.User("podman")
	if err != nil {
		return err
	}
	path, err := dir.File(ctx, "containers-"+cache.Key(conf)+".conf", func(out string) error {
		return os.WriteFile(out, []byte(conf), 0o600)
	})
	if err != nil {
		return err
	}
	return os.Setenv(variable, path)
}

func confinedRoot() bool {
	status, err := os.ReadFile("/proc/self/status")
	return err == nil && os.Geteuid() == 0 && lacksSysResource(status)
}

func lacksSysResource(processStatus []byte) bool {
	const capSysResource = 1 << 24
	match := regexp.MustCompile(`CapEff:\s*([0-9a-f]+)`).FindSubmatch(processStatus)
	if match == nil {
		return false
	}
	capabilities, err := strconv.ParseUint(string(match[1]), 16, 64)
	return err == nil && capabilities&capSysResource == 0
}
