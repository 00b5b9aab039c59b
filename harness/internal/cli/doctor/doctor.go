// Package doctor finds what on this machine would keep a run from working, and says how to fix it. It starts no cluster.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"

	usage "github.com/shirou/gopsutil/v4/disk"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/cluster"
	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// Diagnosis is the outcome of one check.
type Diagnosis struct {
	Subject, Found string
	// Fix is empty if all is well. Fatal marks a problem that no run would get past.
	Fix   string
	Fatal bool
}

// Examine makes every check.
func Examine(ctx context.Context, store *images.Store) []Diagnosis {
	return slices.Concat(
		[]Diagnosis{containerRuntime(ctx), processors(runtime.NumCPU())},
		kernelLimits(os.DirFS("/proc")),
		[]Diagnosis{disk(), imageSource(ctx, store), actor(), keptCluster(ctx, store)},
	)
}

func containerRuntime(ctx context.Context) Diagnosis {
	found, err := container.Detect(ctx)
	if err != nil {
		return Diagnosis{"runtime", err.Error(), "start Docker, or install Podman. On Debian: sudo apt-get install -y podman runc netavark aardvark-dns iptables", true}
	}
	return Diagnosis{Subject: "runtime", Found: string(found) + " answers"}
}

func processors(count int) Diagnosis {
	d := Diagnosis{Subject: "processors", Found: strconv.Itoa(count)}
	if count < 2 {
		d.Fix = "use a machine with 2 or more, or give --parallel 2."
	}
	return d
}

// kernelLimits reads /proc. It finds nothing on a system that has none, where the runtime's own virtual machine sets the limits.
func kernelLimits(proc fs.FS) (all []Diagnosis) {
	for _, limit := range []struct {
		subject, file, format string
		least                 int
		fix                   string
	}{
		{"memory, in kB", "meminfo", "MemTotal: %d", 3_800_000, "use a machine with 4 GB or more, or leave Argo CD out with --engines."},
		{"inotify instances", "sys/fs/inotify/max_user_instances", "%d", 128, "run: sudo sysctl fs.inotify.max_user_instances=512"},
		{"inotify watches", "sys/fs/inotify/max_user_watches", "%d", 16384, "run: sudo sysctl fs.inotify.max_user_watches=524288"},
		{"open files", "sys/fs/file-max", "%d", 65536, "run: sudo sysctl fs.file-max=1048576"},
	} {
		var have int
		text, _ := fs.ReadFile(proc, limit.file)
		if _, err := fmt.Sscanf(string(text), limit.format, &have); err != nil {
			continue
		}
		d := Diagnosis{Subject: limit.subject, Found: strconv.Itoa(have)}
		if have < limit.least {
			d.Fix = limit.fix
		}
		all = append(all, d)
	}
	return all
}

func disk() Diagnosis {
	const fix, enough, tooLittle = "free some space, or point XDG_CACHE_HOME at another disk.", 10, 2
	folder, err := cache.User("images")
	if err == nil {
		err = os.MkdirAll(string(folder), 0o700)
	}
	var stat *usage.UsageStat
	if err == nil {
		stat, err = usage.Usage(string(folder))
	}
	if err != nil {
		return Diagnosis{"disk", err.Error(), "point XDG_CACHE_HOME at a folder that you can write to.", true}
	}
	free := stat.Free >> 30
	d := Diagnosis{Subject: "disk", Found: fmt.Sprintf("%d GB free for %s", free, folder), Fatal: free < tooLittle}
	if free < enough {
		d.Fix = fix
	}
	return d
}

func imageSource(ctx context.Context, store *images.Store) Diagnosis {
	if offline, _ := store.Offline(ctx); !offline {
		return Diagnosis{Subject: "images", Found: "the node image's registry answers"}
	}
	if err := images.CanAssemble(); err != nil {
		return Diagnosis{"images", "no registry is used, and images cannot be assembled", err.Error(), true}
	}
	return Diagnosis{
		Subject: "images", Found: "no registry is used, so images are assembled here, and flux-model takes Flux's place",
		Fix: "for the real Flux, give --registry-mirror or --flux-binary.",
	}
}

func actor() Diagnosis {
	if err := images.CanMakeActor(); err != nil {
		return Diagnosis{"actor", "it is not beside seatrial, and cannot be built", err.Error() + "; or keep seatrial-actor from the release archive beside seatrial", true}
	}
	return Diagnosis{Subject: "actor", Found: "it is available"}
}

func keptCluster(ctx context.Context, store *images.Store) Diagnosis {
	switch kept, err := cluster.Kept(ctx, cluster.Options{Images: store}); {
	case errors.Is(err, cluster.ErrNoKept):
		return Diagnosis{Subject: "kept cluster", Found: "none"}
	case errors.Is(err, cluster.ErrStopped):
		return Diagnosis{Subject: "kept cluster", Found: "it is stopped, and the next run starts it"}
	case err != nil:
		return Diagnosis{"kept cluster", err.Error(), "run: seatrial cluster down", true}
	default:
		return Diagnosis{Subject: "kept cluster", Found: kept.Name() + " answers"}
	}
}
