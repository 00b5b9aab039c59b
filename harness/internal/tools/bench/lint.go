package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// largeChartVariable names a chart with its dependencies, which this repository cannot hold.
const largeChartVariable = "LARGE_CHART"

func lint(ctx context.Context) ([]row, error) {
	small, err := lintBesideTemplate(ctx, "a small chart", soundChart)
	if err != nil {
		return nil, err
	}
	large := row{work: "`lint` of a large chart on four engines", ours: "not measured: set " + largeChartVariable, target: small.target}
	if location := os.Getenv(largeChartVariable); location != "" {
		if large, err = lintBesideTemplate(ctx, filepath.Base(location), location); err != nil {
			return nil, err
		}
	}
	padded := func(objects int) func() (float64, error) {
		return func() (float64, error) {
			return lintSeconds(ctx, soundChart, "--set", fmt.Sprint("padding=", objects-unpadded))
		}
	}
	times, err := medians(padded(200), padded(2000))
	if err != nil {
		return nil, err
	}
	return []row{small, large, {"`lint` of 2000 objects", milliseconds(times[1]), "of 200: " + milliseconds(times[0]), "12 times", times[1] <= 12*times[0]}}, nil
}

// lintBesideTemplate gives helm each of the values files that lint takes from ci/.
func lintBesideTemplate(ctx context.Context, name, location string) (row, error) {
	files, _ := filepath.Glob(filepath.Join(location, "ci", "*-values.yaml"))
	if len(files) == 0 {
		files = []string{os.DevNull}
	}
	times, err := medians(
		func() (float64, error) { return lintSeconds(ctx, location) },
		func() (sum float64, _ error) {
			for _, file := range files {
				t, err := timed(ctx, 0, command.New("helm", "template", location, "--values", file))
				if err != nil {
					return 0, err
				}
				sum += t.ended
			}
			return sum, nil
		},
	)
	if err != nil {
		return row{}, err
	}
	return row{"`lint` of " + name + " on four engines", milliseconds(times[0]), "`helm template`: " + milliseconds(times[1]), "3 times", times[0] <= 3*times[1]}, nil
}

// lintSeconds accepts findings, which a public chart may well have, but no failure of lint itself.
func lintSeconds(ctx context.Context, args ...string) (float64, error) {
	lint := seatrial(append([]string{"lint"}, args...)...)
	t, err := timed(ctx, 0, lint)
	if err != nil {
		t, err = timed(ctx, 1, lint)
	}
	return t.ended, err
}

func milliseconds(seconds float64) string { return fmt.Sprintf("%.0f ms", 1000*seconds) }
