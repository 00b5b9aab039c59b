package manifest

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestOnlyWavesOrderOrdinaryResources(t *testing.T) {
	g := NewWithT(t)
	app, settings := Object{Ref: "Deployment/app"}, Object{Ref: "ConfigMap/settings", Weight: 1, Wave: 1}
	g.Expect(Order{ByWave: true}.Awaits(app, settings, result.Install)).To(BeTrue())
	g.Expect(Order{ByWave: true}.Awaits(settings, app, result.Install)).To(BeFalse())
	g.Expect(HelmOrder().Awaits(app, settings, result.Install)).To(BeFalse())
}
