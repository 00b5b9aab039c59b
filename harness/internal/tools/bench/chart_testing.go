package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	soundChart   = "harness/internal/tools/bench/charts/sound"
	stuckChart   = "charts/migrating-app"
	unreadyChart = "charts/probed-app"
)

// stuck times a verdict that needs no time-out, and the likely cause of one that does.
func stuck(ctx context.Context) ([]row, error) {
	var last *timing
	failing := func(finding string, args ...string) func() (float64, error) {
		return func() (_ float64, err error) {
			if last, err = timed(ctx, 1, seatrial(append([]string{"check"}, args...)...)); err != nil {
				return 0, err
			}
			if !strings.Contains(last.output.String(), finding+" (error)") {
				return 0, errors.New("seatrial did not report " + finding)
			}
			return last.ended, nil
		}
	}
	ours, err := medians(
		failing("hook-needs-later-resource", stuckChart),
		failing("probe-port-closed", unreadyChart, "--timeout", "30s"),
		func() (float64, error) { return last.progress.timeOf("Likely cause: probe-port-closed") },
	)
	if err != nil {
		return nil, err
	}
	theirs, err := chartTesting(ctx, 1, stuckChart)
	beside := fmt.Sprintf("`ct install`: %s, %.0f times as long", seconds(theirs), theirs/ours[0])
	return []row{
		{"a hook that lacks its Secret on four engines, the whole command", seconds(ours[0]), beside, "50 times", theirs >= 50*ours[0]},
		{"a pod that will never be ready on four engines, to the likely cause", seconds(ours[2]), "", "20 s", ours[2] <= 20},
	}, err
}

var soundSteps = []string{"check", soundChart, "--steps", "install,upgrade,uninstall"}

func sound(ctx context.Context) ([]row, error) {
	var last *result.Report
	times, err := medians(
		func() (_ float64, err error) {
			var t *timing
			if t, last, err = reported(ctx, soundSteps...); err != nil {
				return 0, err
			}
			return t.ended, nil
		},
		func() (float64, error) { return slowestEngine(last), nil },
		func() (float64, error) { return chartTesting(ctx, 0, soundChart, "--upgrade") },
	)
	if err != nil {
		return nil, err
	}
	return []row{{
		"a sound chart on four engines: install, upgrade, uninstall",
		fmt.Sprintf("%s, of which the slowest engine itself takes %s", seconds(times[0]), seconds(times[1])),
		"`ct install --upgrade`: " + seconds(times[2]), "half", 2*times[0] <= times[2],
	}}, nil
}

// slowestEngine is the most that one engine took to answer its steps, which no harness could beat.
func slowestEngine(found *result.Report) (most float64) {
	for _, run := range found.Runs {
		var own float64
		for _, step := range run.Steps {
			own += step.Seconds
		}
		most = max(most, own)
	}
	return most
}

// chartTesting times ct install on a copy of a chart, in a repository whose main branch has it too.
func chartTesting(ctx context.Context, status int, chart string, flags ...string) (float64, error) {
	repository := scratch + "/repository"
	defer func() { _ = os.RemoveAll(repository) }()
	if err := os.CopyFS(repository+"/chart", os.DirFS(chart)); err != nil {
		return 0, err
	}
	commit := command.New("sh", "-ec", `git init; git add .; git -c user.name=bench -c user.email= commit -m chart; git update-ref refs/remotes/origin/main HEAD`)
	install := command.New("ct", append([]string{"install", "--charts", "chart", "--target-branch", "main"}, flags...)...)
	commit.Dir, install.Dir = repository, repository
	if err := commit.Run(ctx); err != nil {
		return 0, err
	}
	t, err := timed(ctx, status, install)
	return t.ended, err
}
