package sdktest

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Contract tests what holds for every engine that calls a Helm SDK.
func Contract(t *testing.T, definition engine.Definition) {
	for name, test := range map[string]func(*testing.T, engine.Definition){
		"a release goes through its life":       lifecycle,
		"a chart that does not render fails":    renderError,
		"a wait that is ended is stuck":         endedWait,
		"nowait succeeds with a pod not ready":  noWait,
		"a server error is no claim":            serverError,
		"a webhook that cannot be called fails": webhookError,
	} {
		t.Run(name, func(t *testing.T) { test(t, definition) })
	}
}

func lifecycle(t *testing.T, definition engine.Definition) {
	g, r := NewWithT(t), Open(t, definition, Settings)
	g.Expect(r.Manifest(t.Context())).To(BeNil())
	for _, step := range []struct {
		action result.Action
		color  string
		want   string
	}{
		{result.Install, "red", "red"},
		{result.Upgrade, "blue", "blue"},
		{result.Rollback, "red", "red"},
		{result.Upgrade, "", "none"}, // the last values are not reused
		{result.Test, "", "none"},
	} {
		g.Expect(r.Claim(step.action, step.color)).To(Equal(result.Succeeded))
		g.Expect(r.Color()).To(Equal(step.want))
		g.Expect(r.Manifest(t.Context())).To(HaveLen(1))
	}
	g.Expect(r.Status(t.Context())).To(ContainSubstring(`"revision":4,"status":"deployed"`))
	g.Expect(r.Begin(result.Upgrade)).To(Succeed())
	g.Expect(r.Manifest(t.Context())).To(BeNil(), "the manifest of the action before")

	g.Expect(r.Claim(result.Uninstall, "")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(BeNil())
	g.Expect(r.Status(t.Context())).Error().To(MatchError("there is no stored release"))
}

func renderError(t *testing.T, definition engine.Definition) {
	NewWithT(t).Expect(Open(t, definition, `{{ required "give a color" .Values.color }}`).Take(t.Context(), result.Install, "")).
		To(And(HaveField("Claim", result.Failed), HaveField("Message", ContainSubstring("give a color"))))
}

func endedWait(t *testing.T, definition engine.Definition) {
	g, r := NewWithT(t), Open(t, definition, NeverReady)
	ctx, end := context.WithCancel(t.Context())
	defer end()
	r.Server.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if strings.Contains(request.URL.Path, "/pods") && r.Server.Get("ns", "Pod/server") != nil {
			end()
		}
		return false
	})
	g.Expect(r.Take(ctx, result.Install, "")).To(HaveField("Claim", result.Stuck))
	g.Expect(r.Status(t.Context())).To(ContainSubstring(`"status":"failed"`))
}

func noWait(t *testing.T, definition engine.Definition) {
	g, r := NewWithT(t), Open(t, definition, NeverReady, helmsdk.NoWait)
	g.Expect(r.Claim(result.Install, "")).To(Equal(result.Succeeded))
	g.Expect(r.Server.Get("ns", "Pod/server")).NotTo(BeNil())
}

// Reuse tests the option of that name, and that chart.Release.AsRendered foresees what the SDK does with it.
func Reuse(t *testing.T, definition engine.Definition) {
	g, r := NewWithT(t), Open(t, definition, `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  color: {{ .Values.color }} {{ .Values.changed }} {{ .Values.added | default "missing" }}
`, helmsdk.Reuse)
	r.Files["values.yaml"] = "changed: old"
	stored := r.Packed("red")
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	r.Files["values.yaml"] = "{changed: new, added: new}"
	g.Expect(r.Claim(result.Upgrade, "")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("red old missing"))

	upgrade := r.Packed("")
	upgrade.Reuses = &stored
	objects, err := render.New(upgrade.AsRendered(), render.For(kubetest.Version)).Draw(0)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects[0].Body.Object["data"]).To(HaveKeyWithValue("color", r.Color()))
}

// RefuseWrites has the server answer each write to a resource with an internal error.
func (r *Release) RefuseWrites(resource, message string) {
	r.Server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		refused := request.Method != http.MethodGet && strings.Contains(request.URL.Path, "/"+resource)
		if refused {
			kubetest.WriteError(w, apierrors.NewInternalError(errors.New(message)))
		}
		return refused
	})
}

func serverError(t *testing.T, definition engine.Definition) {
	for _, resource := range []string{"configmaps", "secrets"} {
		r := Open(t, definition, Settings)
		r.RefuseWrites(resource, "etcdserver: leader changed")
		NewWithT(t).Expect(r.Take(t.Context(), result.Install, "")).Error().To(MatchError(MatchRegexp("^the API server answered .*" + resource + ".*leader changed$")))
	}
}

func webhookError(t *testing.T, definition engine.Definition) {
	r := Open(t, definition, Settings)
	r.RefuseWrites("configmaps", `failed calling webhook "own.example.test": context deadline exceeded`)
	NewWithT(t).Expect(r.Claim(result.Install, "")).To(Equal(result.Failed))
}
