package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

func writing(content string) func(string) error {
	return func(out string) error { return os.WriteFile(out, []byte(content), 0o600) }
}

func TestInterruptedBuildLeavesNoEntry(t *testing.T) {
	g, dir := NewWithT(t), Dir(t.TempDir())
	_, err := dir.File(t.Context(), "entry", func(out string) error {
		return errors.Join(writing("half")(out), context.Canceled)
	})
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(filepath.Glob(dir.Path("*"))).To(ConsistOf(dir.Path("entry.lock")))

	path, err := dir.File(t.Context(), "entry", writing("whole"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo("whole"))
}

func TestKilledBuildIsReclaimedAndLiveOneIsNot(t *testing.T) {
	g, dir := NewWithT(t), Dir(t.TempDir())
	g.Expect(os.MkdirAll(dir.Path("killed.partial/deep"), 0o700)).To(Succeed())

	_, err := dir.File(t.Context(), "live", func(out string) error {
		_, err := dir.File(t.Context(), "other", writing("other"))
		return errors.Join(err, writing("live")(out))
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(dir.Path("killed.partial")).NotTo(BeAnExistingFile())
}

func TestConcurrentCallersBuildOnce(t *testing.T) {
	g, dir := NewWithT(t), Dir(t.TempDir())
	var builds atomic.Int32
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error {
			_, err := dir.File(t.Context(), "entry", func(out string) error {
				builds.Add(1)
				time.Sleep(20 * time.Millisecond)
				return writing("once")(out)
			})
			return err
		})
	}
	g.Expect(callers.Wait()).To(Succeed())
	g.Expect(builds.Load()).To(BeEquivalentTo(1))
}

func TestKeyKeepsInputsApart(t *testing.T) {
	NewWithT(t).Expect(Key("a b", "c")).NotTo(Equal(Key("a", "b c")))
}
