package trial

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/script"
)

func TestOnlyAlsoTakesANameThatLooksLikeAPattern(t *testing.T) {
	trials := []Trial{{Script: &script.Script{Name: "app [ci/a.yaml]"}}, {Script: &script.Script{Name: "app"}}}
	NewWithT(t).Expect(Narrow([]string{"app [ci/a.yaml]"}, trials, Trial.Names)).To(Equal(trials[:1]))
}

func TestEitherThePlanOrTheOptionsCanSkipTheSchema(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Options{}.ScriptOf(Trial{Script: &script.Script{}}).SkipSchema).To(BeFalse())
	g.Expect(Options{}.ScriptOf(Trial{Script: &script.Script{SkipSchema: true}}).SkipSchema).To(BeTrue())
	g.Expect(Options{SkipSchemaValidation: true}.ScriptOf(Trial{Script: &script.Script{}}).SkipSchema).To(BeTrue())
}

func TestAShardThatIsNotValidHasNoShare(t *testing.T) {
	NewWithT(t).Expect(Share(Options{Shard: "0/2"}, make([]Trial, 2))).To(BeEmpty())
}
