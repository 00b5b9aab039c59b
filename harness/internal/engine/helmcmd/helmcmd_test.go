package helmcmd

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

func TestEachReleaseGetsTheFlagsThatItHas(t *testing.T) {
	const common, values = " --namespace=ns --timeout=1m0s", " --values=-"
	for call, want := range map[string]string{
		"install helm@3.19.0":                  "install app chart.tgz" + common + " --wait" + values,
		"install helm@3.9.0+force":             "install app chart.tgz" + common + " --wait" + values,
		"install helm@4.2.0+nowait":            "install app chart.tgz" + common + values,
		"install helm@4.2.0+legacy+jobs+csa":   "install app chart.tgz" + common + " --wait=legacy --wait-for-jobs --server-side=false" + values,
		"upgrade helm@3.9.0+atomic+force":      "upgrade app chart.tgz --reset-values" + common + " --wait --force" + values + " --atomic",
		"redeploy helm@4.2.0+atomic+force":     "upgrade app chart.tgz --reset-values" + common + " --wait --force-replace --server-side=false" + values + " --rollback-on-failure",
		"upgrade helm@3.9.0+reuse":             "upgrade app chart.tgz --reuse-values" + common + " --wait" + values,
		"rollback helm@4.2.0+atomic+ssa":       "rollback app 0" + common + " --wait --server-side=true",
		"test helm@4.2.0+legacy":               "test app" + common,
		"uninstall helm@3.7.0+jobs+force":      "uninstall app" + common + " --wait",
		"uninstall helm@3.6.3":                 "uninstall app" + common,
		"uninstall helm@4.0.0-rc.1+legacy+ssa": "uninstall app" + common + " --wait=legacy",
	} {
		action, name, _ := strings.Cut(call, " ")
		request := engine.Request{Action: result.Action(action), Release: chart.Release{Name: "app", Namespace: "ns"}, Timeout: time.Minute}
		NewWithT(t).Expect(arguments(engine.ParseID(name), request)).To(Equal(strings.Fields(want)), call)
	}
}

func TestAFlagThatAReleaseLacksIsNamed(t *testing.T) {
	g, id := NewWithT(t), engine.ParseID("helm@3.15.4")
	g.Expect(arguments(id, engine.Request{Action: result.Install, Release: chart.Release{SkipSchema: true}})).Error().
		To(MatchError(engine.SkipError("Helm 3.15.4 has no --skip-schema-validation, which came with 3.16.0")))
	g.Expect(arguments(id, engine.Request{Action: result.Upgrade, TakeOwnership: true})).Error().To(MatchError(ContainSubstring("no --take-ownership")))
}

// playedBy gives a release whose helm command is a shell script.
func playedBy(t *testing.T, script string) *sdktest.Release {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	binary := filepath.Join(t.TempDir(), "helm")
	NewWithT(t).Expect(os.WriteFile(binary, []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
	definition := Definition()
	definition.Build = func(ctx context.Context, _ engine.Sources) (engine.Constructor, error) {
		return build(ctx, engine.Sources{Version: "v3.19.0", Binary: binary})
	}
	return sdktest.Open(t, definition, sdktest.Settings)
}

func TestTheCommandSeesNoneOfTheUsersSettingsAndLeavesNothing(t *testing.T) {
	g, seen := NewWithT(t), filepath.Join(t.TempDir(), "seen")
	for _, name := range []string{"KUBECONFIG", "HELM_DRIVER", "HELM_KUBEAPISERVER", "XDG_CONFIG_HOME", "KUBERNETES_SERVICE_HOST"} {
		t.Setenv(name, "the-users")
	}
	r := playedBy(t, `test -s chart.tgz && { echo "$HOME"; env; cat - "$KUBECONFIG"; } >'`+seen+`'`)
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	text, err := os.ReadFile(seen)
	g.Expect(string(text), err).To(And(ContainSubstring(`{"color":"red"}`), ContainSubstring("server: https://127.0.0.1:"), Not(ContainSubstring("the-users"))))
	home, _, _ := strings.Cut(string(text), "\n")
	g.Expect(home).NotTo(BeAnExistingFile())
}

func TestOnlyHelmsOwnErrorIsAClaim(t *testing.T) {
	for stderr, want := range map[string]engine.Outcome{
		"W0101 10:00:00.000000 1 warnings.go:70] Error: no\nError: INSTALLATION FAILED: job a failed\nand more": {Claim: result.Failed, Message: "job a failed\nand more"},
		"level=WARN msg=slow\nError: UPGRADE FAILED: context deadline exceeded":                                 {Claim: result.Stuck, Message: "context deadline exceeded"},
		"panic: nil map\n\ngoroutine 1":         {Claim: result.Failed, Message: "panic: nil map"},
		"Error: unknown flag: --wait":           {},
		"Error: Kubernetes cluster unreachable": {},
		"no such library":                       {},
	} {
		outcome, err := playedBy(t, "echo '"+stderr+"' >&2; exit 1").Take(t.Context(), result.Install, "")
		NewWithT(t).Expect(outcome).To(Equal(want))
		NewWithT(t).Expect(err != nil).To(Equal(want.Claim == ""), stderr)
	}
	NewWithT(t).Expect(playedBy(t, "echo Error: a >&2; kill -KILL $$").Take(t.Context(), result.Install, "")).Error().To(MatchError(ContainSubstring("killed")))
}

func TestAKillEndsTheCommandAtOnce(t *testing.T) {
	ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, engine.ErrKilled)
	defer cancel()
	began := time.Now()
	NewWithT(t).Expect(playedBy(t, "sleep 60").Take(ctx, result.Upgrade, "")).To(HaveField("Claim", result.Stuck))
	NewWithT(t).Expect(time.Since(began)).To(BeNumerically("<", windDown))
}
