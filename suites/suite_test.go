//go:build e2e

package suites

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

var (
	catalogue  []*scenario.Scenario
	selected   []*scenario.Scenario
	runOptions harness.RunOptions
	cluster    *harness.Harness
	report     *result.Report
)

func TestSuites(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	klog.SetLogger(logr.Discard())
	controllerlog.SetLogger(logr.Discard())

	var err error
	catalogue, err = harness.Load()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	// Ginkgo runs one spec at a time. So that waiting overlaps, the scenarios
	// that the chosen specs need all run first, and the specs read their results.
	var wanted []string
	for _, spec := range PreviewSpecs("seatrial").SpecReports.WithState(types.SpecStatePassed) {
		wanted = append(wanted, spec.Labels()...)
	}
	selected = slices.DeleteFunc(slices.Clone(catalogue), func(s *scenario.Scenario) bool { return !slices.Contains(wanted, s.Name) })

	RegisterFailHandler(Fail)
	if RunSpecs(t, "seatrial") || report == nil {
		return
	}
	// Ginkgo's summary names only the spec, and the end of a long log is often all that is read.
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			for _, miss := range step.Misses {
				t.Errorf("%s on %s, %s: %v", run.Scenario, run.Engine, step.Action, miss)
			}
		}
	}
}

var _ = BeforeSuite(func(ctx context.Context) {
	options, fromEnvironment, err := harness.FromEnvironment()
	Expect(err).NotTo(HaveOccurred())
	options.Progress, runOptions = os.Stdout, fromEnvironment
	cluster, err = harness.New(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Close)

	if len(selected) > 0 {
		report, err = cluster.Run(ctx, runOptions, selected...)
		Expect(err).NotTo(HaveOccurred())
	}
})

var _ = ReportAfterSuite("the matrix", func(Report) {
	if report != nil {
		_, _ = os.Stdout.WriteString("\n\n")
		show := harness.PrintBrief
		if verbose, _ := strconv.ParseBool(os.Getenv("SEATRIAL_VERBOSE")); verbose {
			show = harness.Print
		}
		Expect(show(os.Stdout, report)).To(Succeed())
	}
})
