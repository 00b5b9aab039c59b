//go:build e2e

package fixes

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/app/runs"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

var thorough = flag.Bool("thorough", false, "deploy each fixed chart by itself, and add the other examples whose fault only a cluster shows")

// needsInstall holds if only a cluster can show the fault, and an install will.
func (e Example) needsInstall() bool { return !e.isPredicted() && e.Unshown == "" }

func (e Example) needsCluster() bool {
	category := ruleOf(e).Category
	return category == result.CategoryHooks || category == result.CategoryWaits || *thorough && e.needsInstall()
}

// bundle is fixed charts that are deployed as one. Where two have a file of one name, it is the same.
type bundle struct {
	names []string
	chart Chart
}

func (b bundle) takes(c Chart) bool {
	if *thorough {
		return maps.Equal(b.chart, c)
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(c)), func(file string) bool {
		return b.chart[file] != "" && b.chart[file] != c[file]
	})
}

func bundled(all []Example) (bundles []*bundle) {
	for _, e := range all {
		b, found := lists.First(bundles, func(b *bundle) bool { return b.takes(e.Fixed) })
		if !found {
			b = &bundle{chart: Chart{}}
			bundles = append(bundles, b)
		}
		b.names = append(b.names, e.Name)
		maps.Copy(b.chart, e.Fixed)
	}
	return bundles
}

// nextActor gives an archive that has the actor's image under the tag of the second release.
func nextActor(t *testing.T, options harness.Options) string {
	g := NewWithT(t)
	store, err := images.NewStore(images.Options{Offline: options.Offline})
	g.Expect(err).NotTo(HaveOccurred())
	actor, err := store.Actor(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	image, err := tarball.ImageFromPath(actor.Archive, nil)
	g.Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(strings.TrimSuffix(images.ActorRef, "v1") + "v2")
	g.Expect(err).NotTo(HaveOccurred())
	archive := filepath.Join(t.TempDir(), "actor.tar")
	g.Expect(tarball.WriteToFile(archive, tag, image)).To(Succeed())
	return archive
}

func TestE2EFixesWorkOnACluster(t *testing.T) {
	g := NewWithT(t)
	options, runOptions, err := harness.FromEnvironment()
	g.Expect(err).NotTo(HaveOccurred())
	options.LoadImages = append(options.LoadImages, nextActor(t, options))
	sink := report.NewProgress(t.Output())
	on, err := env.New(env.Options(options), sink)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(on.Close(context.WithoutCancel(t.Context()))).To(Succeed()) })

	// add leaves out the fresh install that a request has beside its upgrade.
	var entries []batch.Entry
	add := func(label string, asked request.Request, limits batch.Options) {
		asked.OnCluster, asked.Serve = true, func(id engine.ID) (engine.ID, string) { return on.Serving(t.Context(), id) }
		prepared, err := request.Prepare(t.Context(), asked, limits.ForTrials(), on, sink)
		g.Expect(err).NotTo(HaveOccurred())
		for _, trial := range prepared.Trials {
			if _, isFresh := trial.Release(); !isFresh || len(asked.UpgradeFrom) == 0 {
				trial.Script = limits.ForTrials().ScriptOf(trial.Trial)
				trial.Script.Name, trial.Group = label, label
				// The smallest chart has no probe and no preStop sleep, so it fails requests whatever its fix.
				trial.Script.CountsRequests = false
				entries = append(entries, batch.Entry{Trial: trial.Trial})
			}
		}
	}
	all := lists.Filter(examples(t), Example.needsCluster)
	bundles, faulty := bundled(all), lists.Filter(all, Example.needsInstall)
	for _, b := range bundles {
		add("fixed "+b.names[0], upgrading(t, Header{}, b.chart.Release(1), b.chart.Release(2)), batch.Options(runOptions))
	}
	for _, e := range faulty {
		asked := request.Request{Charts: []string{write(t, e.Faulty.Release(1))}, Steps: []string{"install"}, FailOn: "warning"}
		add("faulty "+e.Name, asked, batch.Options{Engines: []string{"helm4"}, Timeout: time.Minute, Patience: 10 * time.Second})
	}
	together := runs.NewBatch(on, sink, batch.Options(runOptions), nil)
	found, err := together.Run(t.Context(), entries)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(together.AwaitGone(t.Context())).To(Succeed())

	runsOf := func(label string) []result.Run {
		return lists.Filter(found.Runs, func(run result.Run) bool { return run.Scenario == label })
	}
	for _, b := range bundles {
		t.Run("fixed "+b.names[0], func(t *testing.T) {
			g, own := NewWithT(t), runsOf("fixed "+b.names[0])
			t.Log("the chart holds", b.names)
			g.Expect(told(own, isGrave)).To(BeEmpty())
			g.Expect(lists.Map(own, outcome)).To(HaveEach(HaveSuffix(": install succeeded, upgrade succeeded, uninstall succeeded")))
		})
	}
	for _, e := range faulty {
		t.Run("faulty "+e.Name, func(t *testing.T) {
			own := runsOf("faulty " + e.Name)
			NewWithT(t).Expect(told(own, e.isShownBy)).To(ContainElement(e.advised()),
				"the faulty chart has %q", told(own, isGrave))
		})
	}
}

// outcome gives the engine's claims. A release that is unhealthy in spite of them has a finding.
func outcome(run result.Run) string {
	claims := lists.Map(run.Steps, func(step result.Step) string { return fmt.Sprintf("%s %s", step.Action, step.Claim) })
	return fmt.Sprintf("%s: %s%s", run.Engine, strings.Join(claims, ", "), run.Error)
}
