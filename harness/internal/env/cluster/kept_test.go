package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// bareMachine has an empty cache and no runtime. It returns the kept cluster's place there.
func bareMachine(t *testing.T) *Cluster {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "PATH"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("SEATRIAL_RUNTIME", "")
	t.Setenv("CONTAINERS_CONF", os.DevNull)
	c, _, err := locateKept(nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func TestNothingKept(t *testing.T) {
	g := NewWithT(t)
	bareMachine(t)
	g.Expect(Kept(t.Context(), Options{})).Error().To(MatchError(ErrNoKept))
	g.Expect(Down(t.Context())).To(BeFalse())
}

func TestUnusableKeptClusterIsAnError(t *testing.T) {
	const kubeconfig = `{"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}]}`
	for problem, test := range map[string]struct {
		ready         bool
		minor, forced string
	}{
		"its start was cut short":           {},
		"runs Kubernetes v1.34.3, not 1.33": {ready: true, minor: "1.33"},
		"runs on podman, not docker":        {ready: true, forced: "docker"},
		"its node is stopped":               {ready: true, minor: "1.34"},
	} {
		t.Run(problem, func(t *testing.T) {
			g, c := NewWithT(t), bareMachine(t)
			t.Setenv("SEATRIAL_RUNTIME", test.forced)
			c.record = record{Runtime: container.Podman, Kubernetes: "v1.34.3", Ready: test.ready}
			g.Expect(c.saveRecord()).To(Succeed())
			g.Expect(os.WriteFile(c.KubeconfigPath(), []byte(kubeconfig), 0o600)).To(Succeed())

			g.Expect(Kept(t.Context(), Options{Kubernetes: test.minor})).Error().
				To(MatchError(And(ContainSubstring(problem), ContainSubstring("seatrial cluster down"))))
		})
	}
}

func TestDownClearsADamagedRecord(t *testing.T) {
	g, c := NewWithT(t), bareMachine(t)
	g.Expect(os.MkdirAll(string(c.home), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(string(c.home), recordFile), []byte("{"), 0o600)).To(Succeed())
	g.Expect(Kept(t.Context(), Options{})).Error().To(MatchError(ContainSubstring("damaged")))
	g.Expect(Down(t.Context())).To(BeTrue())
	g.Expect(Kept(t.Context(), Options{})).Error().To(MatchError(ErrNoKept))
}

func TestTimeOutTellsWhatWasLastSeen(t *testing.T) {
	pending := errors.New("still pending")
	err := kube.Retry(t.Context(), time.Millisecond, func(context.Context) error { return pending })
	NewWithT(t).Expect(err).To(MatchError(pending))
}
