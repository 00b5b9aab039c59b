package images

import (
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheOlderArgoCDServesOnlyWhereTheDefaultCannotBeHad(t *testing.T) {
	g, ctx, upstream := NewWithT(t), t.Context(), startRegistry(t, (*httptest.Server).Start)
	shared := newStore(t, Options{}).cache
	online := func() *Store {
		store := newStore(t, Options{RegistryMirrors: upstream.mirrors()})
		store.cache = shared
		return store
	}
	g.Expect(online().NeedsFallbackArgoCD(ctx)).To(BeFalse(), "with neither, the error is to name the default")

	upstream.publish(g, argoCDImage+FallbackArgoCD)
	g.Expect(online().NeedsFallbackArgoCD(ctx)).To(BeTrue(), "a mirror that has only the older one")

	upstream.publish(g, argoCDImage+DefaultArgoCD)
	g.Expect(online().NeedsFallbackArgoCD(ctx)).To(BeFalse())
	g.Expect(online().ArgoCD(ctx, "", "")).Error().NotTo(HaveOccurred())

	asked := upstream.requests.Load()
	g.Expect(newStore(t, Options{Offline: true, RegistryMirrors: upstream.mirrors()}).NeedsFallbackArgoCD(ctx)).To(BeTrue())
	g.Expect(upstream.requests.Load()).To(Equal(asked), "offline, nobody is asked")

	upstream.Close()
	g.Expect(online().NeedsFallbackArgoCD(ctx)).To(BeFalse(), "an earlier pull outlasts the network")
}
