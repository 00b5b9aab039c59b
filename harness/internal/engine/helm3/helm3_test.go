package helm3

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestContract(t *testing.T) { sdktest.Contract(t, Definition()) }

func TestObjectsAreCreatedClientSideInHelmsName(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings)
	g.Expect(r.Claim(result.Install, "")).To(Equal(result.Succeeded))
	g.Expect(r.Server.TakeRequests()).To(ContainElement("POST /api/v1/namespaces/ns/configmaps?fieldManager=helm"))
}

func TestARedeployMakesARevision(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings)
	g.Expect(r.Claim(result.Install, "")).To(Equal(result.Succeeded))
	g.Expect(r.Claim(result.Redeploy, "")).To(Equal(result.Succeeded))
	g.Expect(r.Status(t.Context())).To(ContainSubstring(`"revision":2`))
}

func TestReuseKeepsTheEarlierDefaults(t *testing.T) { sdktest.Reuse(t, Definition()) }
