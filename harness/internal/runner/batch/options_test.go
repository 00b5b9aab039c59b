package batch

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOptionsAreCheckedTogether(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Options{}.Check()).To(Succeed())
	g.Expect(Options{Shard: "2/2", Keep: KeepFailed, Engines: []string{"flux+legacy"}}.Check()).To(Succeed())
	g.Expect(Options{Shard: "3/2", Keep: "faild", Engines: []string{"hlem4"}, Repeat: -1}.Check()).To(MatchError(And(
		ContainSubstring("3/2"), ContainSubstring("faild"), ContainSubstring("hlem4"), ContainSubstring("--repeat"),
	)))
	for _, options := range []Options{{Shard: "0/2"}, {Shard: "1"}, {Shard: "x/2"}, {Shard: "1/x"}, {Repeat: -1}, {Timeout: -1}, {Patience: -1}, {Parallel: -1}} {
		g.Expect(options.Check()).NotTo(Succeed(), "%+v", options)
	}
}

func TestOnlyShardAndRepeatChooseTheRuns(t *testing.T) {
	scenarios := []string{onHelm4 + passes, onHelm4 + passes, onHelm4 + passes}
	given(t, func(f *fixture) {
		f.batch.Options = Options{Only: []string{"[bc]"}, Shard: "2/2", Repeat: 2}
		runs := f.runs()
		f.Expect(runs).To(And(HaveEach(HaveField("Scenario", "c")), HaveExactElements(HaveField("Repeat", 1), HaveField("Repeat", 2))))
		f.Expect(f.told.doing).To(And(HaveKey("c on helm4 #1"), HaveKey("c on helm4 #2")))
	}, scenarios...)
	given(t, func(f *fixture) {
		f.batch.Options.Only = []string{"a", "mistyped"}
		f.Expect(f.refusal()).To(MatchError(ContainSubstring("mistyped")))
	}, scenarios...)
	given(t, func(f *fixture) {
		f.batch.Options.Shard = "4/4"
		f.Expect(f.batch.Run(f.ctx, f.entries)).To(And(HaveField("Runs", BeEmpty()), HaveField("Notes", ConsistOf(ContainSubstring("4/4")))))
		f.Expect(f.env.calls).To(BeEmpty())
	}, scenarios...)
}
