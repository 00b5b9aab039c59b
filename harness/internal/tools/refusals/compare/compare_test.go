package compare

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func TestOurSamplesAreSoundAndOfManyKinds(t *testing.T) {
	g := NewWithT(t)
	samples, err := ownSamples()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(newDeck(samples))).To(BeNumerically(">=", 25))
	server := apiserver.New("1.34", lists.Map(samples, func(s sample) manifest.Object { return manifest.New(s.body, "") }))
	for _, s := range samples {
		idle := tagged(s.body, "tag")
		makeIdle(idle)
		answer := server.Write(nil, apiserver.Write{Body: idle, Method: apiserver.ServerSide, Manager: manager})
		g.Expect(answer.Refusals).To(BeEmpty(), s.String())
		g.Expect(answer.Schemaless).To(BeFalse(), s.String())
	}
}

func TestAMutationChangesAnObjectAlikeForASeed(t *testing.T) {
	g := NewWithT(t)
	samples, err := ownSamples()
	g.Expect(err).NotTo(HaveOccurred())
	used := usageOf(samples)
	for _, s := range samples {
		for seed := range uint64(20) {
			first, second := s.body.DeepCopy(), s.body.DeepCopy()
			how := mutator{rand.New(rand.NewPCG(seed, 0)), used}.mutateOnce(first, []string{".apiVersion", ".kind"})
			mutator{rand.New(rand.NewPCG(seed, 0)), used}.mutateOnce(second, []string{".apiVersion", ".kind"})
			g.Expect(first).To(And(Equal(second), Not(Equal(s.body))), "%s, %s", s, how)
			g.Expect(first.GroupVersionKind()).To(Equal(s.body.GroupVersionKind()))
		}
	}
}

func TestABodyWithNothingButItsAddressIsMutatedToo(t *testing.T) {
	body := object("example.com/v1", "Bare", "a", nil)
	mutator{rand.New(rand.NewPCG(1, 0)), nil}.mutate(body, ".apiVersion", ".kind", ".metadata", ".metadata.name")
	NewWithT(t).Expect(body).NotTo(Equal(object("example.com/v1", "Bare", "a", nil)))
}

func TestTheGateAllowsFewMissesAndNoFalseRefusal(t *testing.T) {
	g, refusal := NewWithT(t), []apiserver.Refusal{{Detail: "ours"}}
	report := &Report{}
	g.Expect(report.Check()).To(MatchError(ContainSubstring("no write")))
	for range 100 {
		report.add(Outcome{})
		report.add(Outcome{IsUpdate: true, Real: "theirs", Ours: refusal})
	}
	report.add(Outcome{Write: "the first", Real: "theirs"})
	g.Expect(report.Check()).To(Succeed())
	report.add(Outcome{Real: "theirs"})
	g.Expect(report.Check()).To(MatchError(ContainSubstring("99.01%")))
	report.add(Outcome{Write: "the last", Ours: refusal})
	g.Expect(report.Check()).To(MatchError(ContainSubstring("refuses 1 writes")))
	g.Expect(report.Creates()).To(Equal(Tally{Writes: 103, Kinds: 1, Refused: 2, FalseRefusals: 1, Misses: 2}))

	var text strings.Builder
	g.Expect(report.Print(&text)).To(Succeed())
	g.Expect(text.String()).To(And(ContainSubstring("miss: create the first"), ContainSubstring("FALSE REFUSAL: create the last")))
}
