package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
)

const (
	soundChart = "harness/internal/tools/bench/charts/sound"
	stuckChart = "charts/migrating-app"
)

func stuck(ctx context.Context) ([]row, error) {
	ours, err := medians(func() (float64, error) {
		t, err := timed(ctx, 1, seatrial("check", stuckChart))
		if err != nil {
			return 0, err
		}
		if !strings.Contains(t.output.String(), "hook-needs-later-resource") {
			return 0, errors.New("seatrial did not print the cause")
		}
		return t.ended, nil
	})
	if err != nil {
		return nil, err
	}
	theirs, err := chartTesting(ctx, 1, stuckChart)
	return []row{{
		"a hook that lacks its Secret on four engines, the whole command", seconds(ours[0]),
		fmt.Sprintf("`ct install`: %s, %.0f times as long", seconds(theirs), theirs/ours[0]), "50 times", theirs >= 50*ours[0],
	}}, err
}

func sound(ctx context.Context) ([]row, error) {
	times, err := medians(
		func() (float64, error) {
			t, err := timed(ctx, 0, seatrial("check", soundChart, "--steps", "install,upgrade,uninstall"))
			if err != nil {
				return 0, err
			}
			return t.ended, nil
		},
		func() (float64, error) { return chartTesting(ctx, 0, soundChart, "--upgrade") },
	)
	if err != nil {
		return nil, err
	}
	return []row{{
		"a sound chart on four engines: install, upgrade, uninstall", seconds(times[0]),
		"`ct install --upgrade`: " + seconds(times[1]), "half", 2*times[0] <= times[1],
	}}, nil
}

// chartTesting times ct install on a copy of a chart, in a repository whose main branch has it too.
func chartTesting(ctx context.Context, status int, chart string, flags ...string) (float64, error) {
	repository, err := os.MkdirTemp("", "seatrial-bench")
	if err != nil {
		return 0, err
	}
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
	if err != nil {
		return 0, err
	}
	return t.ended, nil
}
