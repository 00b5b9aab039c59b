package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/command"
)

func catalogue(ctx context.Context) ([]row, error) {
	// One short run on every engine builds the images that take longest.
	if err := seatrial("check", soundChart, "--steps", "install").Run(ctx); err != nil {
		return nil, err
	}
	idleBefore := idleSeconds()
	t, found, err := reported(ctx, "run")
	if err != nil {
		return nil, err
	}
	const minutes, megabytes = 20, 500
	took := minutesAndIdle(t, idleBefore)
	return []row{
		{fmt.Sprintf("the whole catalogue, %d runs, with the boot", len(found.Runs)), took, "", fmt.Sprint(minutes, " min"), t.ended <= minutes*60},
		{"seatrial's peak memory over it", fmt.Sprintf("%.0f MB", t.megabytes), "", fmt.Sprint(megabytes, " MB"), t.megabytes < megabytes},
	}, nil
}

// turns starts with no cluster, as a check in CI does. Four engines can be no quicker than the slowest, which is Argo CD with its install.
func turns(ctx context.Context) ([]row, error) {
	var took []float64
	for _, flags := range [][]string{nil, {"--engines", "argocd"}, {"--engines", "helm3"}} {
		t, err := timed(ctx, 0, seatrial(slices.Concat(soundSteps, []string{"--set", "crd=true"}, flags)...))
		if err != nil {
			return nil, err
		}
		took = append(took, t.ended)
	}
	return []row{{
		"a chart with a CRD on four engines, with the boot", seconds(took[0]),
		fmt.Sprintf("on `argocd` alone: %s; on `helm3` alone: %s", seconds(took[1]), seconds(took[2])), "twice the slowest", took[0] <= 2*took[1],
	}}, nil
}

func warmE2E(ctx context.Context) ([]row, error) {
	// One scenario on every engine compiles the suite, and builds the images that take longest.
	if err := command.New("make", "e2e", "FOCUS=hook-secret-copy").Run(ctx); err != nil {
		return nil, err
	}
	return timeE2E(ctx, "`make e2e`, warm", 4)
}

// coldE2E keeps what has been downloaded, and the container runtime with its node image.
func coldE2E(ctx context.Context) ([]row, error) {
	folder := scratch + "/cache"
	return timeE2E(ctx, "`make e2e`, with Go's build cache and seatrial's cache empty", 10, "XDG_CACHE_HOME="+folder, "GOCACHE="+folder+"/go")
}

func timeE2E(ctx context.Context, work string, minutes float64, env ...string) ([]row, error) {
	idleBefore := idleSeconds()
	t, err := timed(ctx, 0, command.Command{Name: "make", Args: []string{"e2e"}, Env: env})
	if err != nil {
		return nil, err
	}
	return []row{{work, minutesAndIdle(t, idleBefore), "", fmt.Sprint(minutes, " min"), t.ended <= minutes*60}}, nil
}

func minutesAndIdle(t *timing, idleBefore float64) string {
	took := fmt.Sprintf("%.1f min", t.ended/60)
	if idle := idleSeconds() - idleBefore; idle > 0 {
		took += fmt.Sprintf(", with %.2f cores idle on average", idle/t.ended)
	}
	return took
}

// idleSeconds adds up all processors since the machine started. It is 0 on any system but Linux.
func idleSeconds() (idle float64) {
	var up float64
	text, _ := os.ReadFile("/proc/uptime")
	_, _ = fmt.Sscan(string(text), &up, &idle)
	return idle
}

// unpadded is how many objects the sound chart has by default.
const unpadded = 3

func size(ctx context.Context) ([]row, error) {
	var costs []*timing
	for _, objects := range []int{50, 500} {
		t, err := timed(ctx, 0, seatrial(append(soundSteps, "--watch", "0", "--set", fmt.Sprint("padding=", objects-unpadded))...))
		if err != nil {
			return nil, err
		}
		costs = append(costs, t)
	}
	small, large := costs[0], costs[1]
	cost := func(t *timing) string {
		return fmt.Sprintf("%s of processor time, %.0f MB", seconds(t.processor), t.megabytes)
	}
	return []row{{
		"a chart of 500 objects on four engines", cost(large), "one of 50: " + cost(small), "tenfold",
		large.processor <= 10*small.processor && large.megabytes <= 10*small.megabytes,
	}}, nil
}
