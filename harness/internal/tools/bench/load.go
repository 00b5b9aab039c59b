package main

import (
	"context"
	"fmt"
	"os"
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
	took := fmt.Sprintf("%.1f min", t.ended/60)
	if idle := idleSeconds() - idleBefore; idle > 0 {
		took += fmt.Sprintf(", with %.2f cores idle on average", idle/t.ended)
	}
	return []row{
		{fmt.Sprintf("the whole catalogue, %d runs, with the boot", len(found.Runs)), took, "", fmt.Sprint(minutes, " min"), t.ended <= minutes*60},
		{"seatrial's peak memory over it", fmt.Sprintf("%.0f MB", t.megabytes), "", fmt.Sprint(megabytes, " MB"), t.megabytes < megabytes},
	}, nil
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
		t, err := timed(ctx, 0, seatrial("check", soundChart, "--steps", "install,upgrade,uninstall", "--set", fmt.Sprint("padding=", objects-unpadded)))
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
