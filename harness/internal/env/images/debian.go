package images

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/command"
)

const debianRelease = "trixie"

// A debianRoot is a file system made of Debian's packages and what they depend on.
type debianRoot struct {
	// variant is mmdebstrap's: "minbase" is a configured system, "extract" only unpacks.
	variant  string
	packages []string
}

func extracted(packages ...string) debianRoot { return debianRoot{"extract", packages} }

func (r debianRoot) args() []string {
	return []string{"--variant=" + r.variant, "--include=" + strings.Join(r.packages, ","), "--format=tar", debianRelease}
}

func (r debianRoot) key() string { return cache.Key(append(r.args(), runtime.GOARCH)...) }

// debian returns the path of the root as a tar file. Roots are cached apart from images,
// so that each further Kubernetes or Argo CD version is quick.
func (s *Store) debian(ctx context.Context, root debianRoot) (string, error) {
	return s.cache.File(ctx, "debian-"+root.key()+".tar", func(out string) error {
		file, err := os.Create(out)
		if err != nil {
			return err
		}
		// Through standard output, as an unprivileged mmdebstrap works under other user IDs.
		bootstrap := command.New("mmdebstrap", root.args()...)
		bootstrap.Stdout = file
		return errors.Join(bootstrap.Run(ctx), file.Close())
	})
}

// debian writes a root without what no container reads, and without the names that start as one of omit.
func (l *layer) debian(archive string, omit ...string) {
	omit = append(omit, "dev/", "usr/share/info/", "usr/share/locale/", "usr/share/man/", "var/cache/", "var/log/")
	l.unpack(archive, func(name string) bool {
		return !slices.ContainsFunc(omit, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	// A root that was only unpacked lacks these.
	for _, dir := range []string{"bin", "lib", "lib64", "sbin"} {
		l.symlink(dir, "usr/"+dir)
	}
}
