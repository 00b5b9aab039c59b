// Package sdktest runs the engines that call a Helm SDK against a fake API server.
package sdktest

import (
	"context"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

// Templates, and the paths at which the server holds their objects.
const (
	// Settings is ready at once, and holds the value color.
	Settings     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  color: {{ .Values.color | default \"none\" }}\n"
	SettingsPath = "/api/v1/namespaces/ns/configmaps/settings"
	// NeverReady is a Pod that waits for an object that nothing creates.
	NeverReady     = "apiVersion: v1\nkind: Pod\nmetadata: {name: server, annotations: {" + kubetest.ReadyAfter + ": ConfigMap/never}}\nspec: {containers: [{name: a, image: a}]}\n"
	NeverReadyPath = "/api/v1/namespaces/ns/pods/server"
)

// Release is the release app in namespace ns, on a server of its own.
type Release struct {
	engine.Release
	Server *kubetest.Server
	Client *kube.Client
	// Files are the chart's, by their paths within it. Each action packs them anew.
	Files map[string]string
	// Settings go with each action.
	Settings chart.Settings

	t *testing.T
}

// Open gives a release of a chart with one template. It is closed when the test ends.
func Open(t *testing.T, definition engine.Definition, template string, options ...string) *Release {
	g, server := NewWithT(t), kubetest.Serve(t, "ns")
	client, err := kube.New(server.Config())
	g.Expect(err).NotTo(HaveOccurred())
	construct, err := definition.Build(t.Context(), engine.Sources{})
	g.Expect(err).NotTo(HaveOccurred())
	release := construct(engine.ClusterInfo{Client: client, Kubernetes: kubetest.Version}).Open(engine.Target{Name: "app", ID: "run-1", Namespace: "ns", Options: options})
	t.Cleanup(func() { g.Expect(release.Close(context.Background())).To(Succeed()) })
	files := map[string]string{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "templates/main.yaml": template}
	return &Release{Release: release, Server: server, Client: client, Files: files, t: t}
}

// Packed is the chart as its files now are. An empty color gives it no values.
func (r *Release) Packed(color string) chart.Release {
	g, folder, tree := NewWithT(r.t), fstest.MapFS{}, map[string]any{}
	for name, text := range r.Files {
		folder["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	packed, err := chart.LoadFS(folder, "app")
	g.Expect(err).NotTo(HaveOccurred())
	if color != "" {
		tree["color"] = color
	}
	values, err := chart.NewValues(tree)
	g.Expect(err).NotTo(HaveOccurred())
	return chart.Release{Name: "app", Namespace: "ns", Chart: packed, Values: values, Settings: r.Settings}
}

// Take carries out an action on Packed.
func (r *Release) Take(ctx context.Context, action result.Action, color string) (engine.Outcome, error) {
	NewWithT(r.t).Expect(r.Begin(action)).To(Succeed())
	return r.Do(ctx, engine.Request{Action: action, Release: r.Packed(color), Timeout: time.Minute})
}

// Claim carries out an action that must end with no fault of the surroundings.
func (r *Release) Claim(action result.Action, color string) result.Claim {
	outcome, err := r.Take(r.t.Context(), action, color)
	NewWithT(r.t).Expect(err).NotTo(HaveOccurred())
	r.t.Logf("%s: %s %s", action, outcome.Claim, outcome.Message)
	return outcome.Claim
}

// Color is what the object of Settings holds. It is nil if there is no such object.
func (r *Release) Color() any {
	settings := r.Server.Get("ns", "ConfigMap/settings")
	if settings == nil {
		return nil
	}
	data, _ := settings.Object["data"].(map[string]any)
	return data["color"]
}
