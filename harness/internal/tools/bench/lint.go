package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
)

const besideTemplate = "3 times"

// publicCharts are given by variables, since this repository cannot hold them. Each lists folders, as PATH does.
var publicCharts = []struct {
	variable, work string
	helmFlags      []string
}{
	{"LARGE_CHART", "a large chart", nil},
	{"CRD_CHART", "a chart with megabytes of CRDs", []string{"--include-crds"}},
}

func lint(ctx context.Context) ([]row, error) {
	small, err := lintBesideTemplate(ctx, "a small chart", soundChart)
	if err != nil {
		return nil, err
	}
	rows := []row{small}
	for _, public := range publicCharts {
		locations := filepath.SplitList(os.Getenv(public.variable))
		if len(locations) == 0 {
			rows = append(rows, row{work: linting(public.work), ours: "not measured: set " + public.variable, target: besideTemplate})
		}
		for _, location := range locations {
			measured, err := lintBesideTemplate(ctx, filepath.Base(location), location, public.helmFlags...)
			if err != nil {
				return nil, err
			}
			rows = append(rows, measured)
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
	few, many := times[0], times[1]
	return append(rows, row{"`lint` of 2000 objects", milliseconds(many), "of 200: " + milliseconds(few), "12 times", many <= 12*few}), nil
}

func linting(name string) string { return "`lint` of " + name + " on four engines" }

// lintBesideTemplate gives helm each of the values files that lint takes from ci/.
func lintBesideTemplate(ctx context.Context, name, location string, helmFlags ...string) (row, error) {
	template := append([]string{"template"}, helmFlags...)
	files, _ := filepath.Glob(filepath.Join(location, "ci", "*-values.yaml"))
	if len(files) == 0 {
		files = []string{os.DevNull}
	}
	times, err := medians(
		func() (float64, error) { return lintSeconds(ctx, location) },
		func() (sum float64, _ error) {
			for _, file := range files {
				t, err := timed(ctx, 0, command.New("helm", slices.Concat(template, []string{location, "--values", file})...))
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
	ours, helms := times[0], times[1]
	beside := fmt.Sprintf("`helm %s`: %s", strings.Join(template, " "), milliseconds(helms))
	return row{linting(name), milliseconds(ours), beside, besideTemplate, ours <= 3*helms}, nil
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
