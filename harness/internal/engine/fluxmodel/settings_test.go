package fluxmodel

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

func TestAHelmReleasesOwnSettingsAreFollowed(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings)
	r.Files["templates/hook.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}"
	r.Settings.HelmRelease = []byte(`{"install": {"disableHooks": true, "serverSideApply": false}, "postRenderers": [{"kustomize": {"patches": [
		{"target": {"name": "settings"}, "patch": "- {op: replace, path: /data/color, value: patched}"}]}}]}`)
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("patched"))
	g.Expect(r.Server.Get("ns", "ConfigMap/hook")).To(BeNil())
	g.Expect(r.Server.TakeRequests()).NotTo(ContainElement(ContainSubstring("force=true")))
}

func TestDriftInAnIgnoredFieldStays(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings)
	r.Settings.HelmRelease = []byte(`{"driftDetection": {"mode": "enabled", "ignore": [{"paths": ["/data/color"], "target": {"kind": "ConfigMap"}}]}}`)
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	configMaps, err := r.Client.In("ns", schema.GroupKind{Kind: "ConfigMap"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kube.Merge(t.Context(), configMaps, "settings", `{"data":{"color":"green"}}`)).To(Succeed())
	g.Expect(r.Claim(result.Redeploy, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("green"))

	g.Expect(kube.Discard(t.Context(), configMaps, "settings")).To(Succeed())
	g.Expect(r.Claim(result.Redeploy, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Server.Get("ns", "ConfigMap/settings")).NotTo(BeNil())
}
