package lease

import (
	"errors"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

func TestOnlyWhatWasAbandonedIsReclaimed(t *testing.T) {
	g := NewWithT(t)
	l := Directory[string]{cache.Dir(t.TempDir())}
	holds := map[string]*Lease[string]{}
	for _, name := range []string{"live", "dead", "done"} {
		var err error
		holds[name], err = l.Acquire(t.Context(), name, name+" work")
		g.Expect(err).NotTo(HaveOccurred())
	}
	holds["dead"].Abandon()
	g.Expect(holds["done"].Close()).To(Succeed())
	g.Expect(l.Held()).To(Equal(map[string]string{"live": "live work"}))

	refusal := errors.New("not yet")
	g.Expect(l.Reclaim(func(string) error { return refusal })).To(MatchError(refusal))
	var reclaimed []string
	for range 2 {
		g.Expect(l.Reclaim(func(work string) error {
			reclaimed = append(reclaimed, work)
			return nil
		})).To(Succeed())
	}
	g.Expect(reclaimed).To(ConsistOf("dead work"))
	g.Expect(holds["live"].Close()).To(Succeed())
	g.Expect(os.ReadDir(string(l.Dir))).To(BeEmpty())
}
