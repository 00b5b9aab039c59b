package helm4

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestContract(t *testing.T) { sdktest.Contract(t, Definition()) }

func TestObjectsAreAppliedServerSideInHelmsNameWithoutForce(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings)
	g.Expect(r.Claim(result.Install, "")).To(Equal(result.Succeeded))
	g.Expect(r.Server.TakeRequests()).To(ContainElement(MatchRegexp("^PATCH " + sdktest.SettingsPath + `\?fieldManager=helm&.*force=false`)))
}

func TestReuseKeepsTheEarlierDefaults(t *testing.T) { sdktest.Reuse(t, Definition()) }
