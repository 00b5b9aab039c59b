//go:build e2e

package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// browse opens a report in a headless browser, and counts the requests that it makes.
func browse(t *testing.T, report *result.Report, fragment string) (context.Context, *atomic.Int32) {
	file := filepath.Join(t.TempDir(), "report.html")
	NewWithT(t).Expect(os.WriteFile(file, []byte(drawn(t, HTML, report)), 0o600)).To(Succeed())
	// The defaults turn off the browser's background traffic, and its sandbox only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1400, 900), chromedp.StartTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	var requests atomic.Int32
	ctx, stop = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if _, isRequest := event.(*network.EventRequestWillBeSent); isRequest {
			requests.Add(1)
		}
	}))
	t.Cleanup(stop)
	do(ctx, t, chromedp.Navigate("file://"+file+fragment))
	return ctx, &requests
}

func do(ctx context.Context, t *testing.T, action chromedp.Action[chromedp.Void]) {
	NewWithT(t).Expect(chromedp.Do(ctx, action)).To(Succeed())
}

func ask[T any](ctx context.Context, t *testing.T, expression string) T {
	answer, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return answer
}

// manyRuns repeats a real report under new names.
func manyRuns(t *testing.T, count int) *result.Report {
	data, err := os.ReadFile("testdata/schema-1.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	report, err := Read(data)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for recorded := len(report.Runs); len(report.Runs) < count; {
		run := report.Runs[len(report.Runs)%recorded]
		run.Scenario += fmt.Sprint("-", len(report.Runs)/recorded)
		report.Runs = append(report.Runs, run)
	}
	return report
}

func TestThePageWorksByKeyboardWithNoNetwork(t *testing.T) {
	g := NewWithT(t)
	ctx, requests := browse(t, manyRuns(t, 200), "")
	const firstRun = `document.querySelector("article")`
	g.Expect(ask[bool](ctx, t, firstRun+".checkVisibility()")).To(BeFalse())

	// Past the skip link and the scenario's, to its first cell; then past the run's own link, to its finding.
	do(ctx, t, chromedp.KeyEvent(kb.Tab+kb.Tab+kb.Tab+kb.Enter))
	g.Eventually(func() bool { return ask[bool](ctx, t, firstRun+".checkVisibility()") }, "10s").Should(BeTrue())
	do(ctx, t, chromedp.KeyEvent(kb.Tab+kb.Tab+kb.Enter))
	g.Expect(ask[string](ctx, t, firstRun+".innerText")).To(And(ContainSubstring("Job/migrate waited for Secret/db"), ContainSubstring("Fix: give the hook")))

	const tops = `[...document.querySelector(".engines").children].map(engine => engine.offsetTop)`
	side := ask[[]int](ctx, t, tops)
	g.Expect(side).To(And(HaveLen(4), HaveEach(side[0])))
	g.Expect(requests.Load()).To(BeEquivalentTo(1))
	t.Logf("200 runs loaded in %.0f ms", ask[float64](ctx, t, `performance.getEntriesByType("navigation")[0].duration`))
}

func TestALinkOpensItsRunInEitherTheme(t *testing.T) {
	g := NewWithT(t)
	ctx, _ := browse(t, manyRuns(t, 0), "#hook-needs-secret.argocd")
	g.Expect(ask[bool](ctx, t, `document.querySelector(":target").checkVisibility()`)).To(BeTrue())
	backgrounds := map[string]bool{}
	for _, theme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}}
		g.Expect(chromedp.Call(ctx, emulation.SetEmulatedMedia, media)).Error().NotTo(HaveOccurred())
		backgrounds[ask[string](ctx, t, `getComputedStyle(document.body).backgroundColor`)] = true
	}
	g.Expect(backgrounds).To(HaveLen(2))
}

func TestHostileTextMakesNoElement(t *testing.T) {
	ctx, _ := browse(t, hostileReport(result.Error), "")
	NewWithT(t).Expect(ask[int](ctx, t, "document.scripts.length")).To(BeZero())
	NewWithT(t).Expect(ask[string](ctx, t, "document.body.innerText")).To(ContainSubstring("<script>alert(1)</script>"))
}
