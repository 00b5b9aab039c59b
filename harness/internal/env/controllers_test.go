package env

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func TestEachNameOfAControllerGetsItsBuild(t *testing.T) {
	// A binary is named after the version that it reports.
	controller := &engine.Controller{Release: flux.Definition().Controller.Release, VersionOf: func(binary string) string { return strings.TrimPrefix(binary, "own") }}
	for name, c := range map[string]struct {
		asked, binaries, version string
		want                     engine.Sources
	}{
		"the default":                       {want: engine.Sources{Version: "v1.6.2"}},
		"the default by its version":        {version: "1.6.2", want: engine.Sources{Version: "v1.6.2"}},
		"the default by its minor version":  {version: "1.6", want: engine.Sources{Version: "v1.6.2"}},
		"another release":                   {version: "1.5.1", want: engine.Sources{Version: "v1.5.1", Instance: "v1-5-1"}},
		"a release of Flux":                 {version: "2.7", want: engine.Sources{Version: "v1.4.5", Instance: "v1-4-5"}},
		"--flux-version":                    {asked: "1.5.1", want: engine.Sources{Version: "v1.5.1", Instance: "v1-5-1"}},
		"a release beside --flux-version":   {asked: "1.5.1", version: "1.6.2", want: engine.Sources{Version: "v1.6.2"}},
		"a binary for its minor version":    {binaries: "own1.4.3", version: "2.7", want: engine.Sources{Version: "v1.4.3", Binary: "own1.4.3", Instance: "v1-4-3"}},
		"no binary of another release":      {binaries: "own1.4.3", version: "1.6.2", want: engine.Sources{Version: "v1.6.2"}},
		"any binary for the plain name":     {binaries: "own1.5.0 own1.4.3", want: engine.Sources{Version: "v1.4.3", Binary: "own1.4.3", Instance: "v1-4-3"}},
		"but first that of the default":     {binaries: "own1.6.2 own1.4.3", want: engine.Sources{Version: "v1.6.2", Binary: "own1.6.2"}},
		"a binary that reports no version":  {binaries: "own", want: engine.Sources{Version: "v1.6.2", Binary: "own"}},
		"such a binary with --flux-version": {binaries: "own", asked: "1.5.1", version: "1.5", want: engine.Sources{Version: "v1.5.1", Binary: "own", Instance: "v1-5-1"}},
	} {
		given := builds{Controller: controller, tested: "1.6.2", asked: c.asked, binaries: strings.Fields(c.binaries)}
		NewWithT(t).Expect(given.sources(c.version)).To(Equal(c.want), name)
	}
}

func TestAPathWithAColonIsOneBinary(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "controller:v1")
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	g.Expect(splitPaths(path)).To(Equal([]string{path}))
	g.Expect(splitPaths("a:b")).To(Equal([]string{"a", "b"}))
	g.Expect(splitPaths("")).To(BeEmpty())
}

func TestABinaryThatCannotServeAReleaseIsNamed(t *testing.T) {
	g, id := NewWithT(t), engine.ParseID("flux@1.4.5")
	g.Expect(open(t, Options{Offline: true, FluxBinary: "mistyped"}).Build(t.Context(), id)).Error().To(MatchError(MatchRegexp("^--flux-binary: .*mistyped")))
	g.Expect(open(t, Options{Offline: true, FluxBinary: "env.go"}).Build(t.Context(), id)).Error().
		To(And(MatchError(images.ErrUnavailable), MatchError(HaveSuffix("env.go is of no known version, not 1.4.5"))))
}

func TestAReleaseRunsOnTheUsersClusterOnlyIfThatHasIt(t *testing.T) {
	g, e, c, _ := connected(t)
	e.options.InstallControllers = true
	g.Expect(e.adopt(t.Context(), c, engine.ParseID("flux@1.4.5"))).Error().To(MatchError(ContainSubstring("the cluster does not run flux")))

	g.Expect(c.Client.Apply(t.Context(), "a-run", &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{"app": "helm-controller"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Image: "helm-controller:v1.4.3", Args: []string{"--feature-gates=ExternalArtifact=true"}}}},
	})).To(Succeed())
	for _, name := range []string{"flux", "flux@1.4.3", "flux@1.4", "flux@2.7"} {
		g.Expect(e.adopt(t.Context(), c, engine.ParseID(name))).NotTo(BeNil(), name)
	}
	g.Expect(e.adopt(t.Context(), c, engine.ParseID("flux@1.4.5"))).Error().To(MatchError(engine.SkipError("the cluster's flux is 1.4.3, not 1.4.5")))
}
