//go:build e2e && linux

package images

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/command"
)

func TestAFullDiskIsNamedAndLeavesNoBrokenCache(t *testing.T) {
	g := NewWithT(t)
	// The test starts again where it may mount a small disk, which no other process sees.
	const mayMount = "IMAGES_TEST_MAY_MOUNT"
	if os.Getenv(mayMount) == "" {
		again := command.New("unshare", "--map-root-user", "--mount", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		again.Env = []string{mayMount + "=1"}
		out, err := again.Output(t.Context())
		g.Expect(err).NotTo(HaveOccurred(), out)
		g.Expect(out).To(ContainSubstring("--- PASS"))
		return
	}
	store := newStore(t, Options{Offline: true})
	disk := string(store.cache)
	g.Expect(syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=2m")).To(Succeed())
	defer func() { g.Expect(syscall.Unmount(disk, 0)).To(Succeed()) }()

	g.Expect(store.Actor(t.Context())).Error().To(MatchError(MatchRegexp(`(?s)build the actor image.*no space left on device`)))
	g.Expect(filepath.Glob(disk + "/*")).To(HaveEach(HaveSuffix(".lock")))

	g.Expect(syscall.Mount("", disk, "", syscall.MS_REMOUNT, "size=512m")).To(Succeed())
	image, err := store.Actor(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	expectWhole(g, image)
}
