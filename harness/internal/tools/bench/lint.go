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

const (
	besideTemplate = "3 times"
	largeChart     = "LARGE_CHART"
)

// publicCharts are given by variables, since this repository cannot hold them. Each lists folders, as PATH does.
var publicCharts = []struct {
	variable, work string
	helmFlags      []string
}{
	{largeChart, "a large chart", nil},
	{"CRD_CHART", "a chart with megabytes of CRDs", []string{"--include-crds"}},
}

func lint(ctx context.Context) ([]row, error) {
	small, _, err := lintBesideTemplate(ctx, "a small chart", soundChart)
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
			first, again, err := lintBesideTemplate(ctx, filepath.Base(location), location, public.helmFlags...)
			if err != nil {
				return nil, err
			}
			rows = append(rows, first, again)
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
// The first row is with an empty cache, and the other with what that run has left there.
func lintBesideTemplate(ctx context.Context, name, location string, helmFlags ...string) (first, again row, _ error) {
	template := append([]string{"template"}, helmFlags...)
	files, _ := filepath.Glob(filepath.Join(location, "ci", "*-values.yaml"))
	if len(files) == 0 {
		files = []string{os.DevNull}
	}
	times, err := medians(
		func() (float64, error) {
			if err := os.RemoveAll(lintHome()); err != nil {
				return 0, err
			}
			return lintSeconds(ctx, location)
		},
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
		return first, again, err
	}
	cold, warm, helms := times[0], times[1], times[2]
	beside := fmt.Sprintf("`helm %s`: %s", strings.Join(template, " "), milliseconds(helms))
	first = row{linting(name) + ", with an empty cache", milliseconds(cold), beside, besideTemplate, cold <= 3*helms}
	again = row{linting(name) + ", run again", milliseconds(warm), beside, besideTemplate, warm <= 3*helms}
	return first, again, nil
}

// lintHome holds lint's cache, so that the user's own plays no part.
func lintHome() string { return filepath.Join(scratch, "lint-home") }

func lintSeconds(ctx context.Context, args ...string) (float64, error) {
	t, err := timedLint(ctx, args...)
	return t.ended, err
}

// timedLint accepts findings, which a public chart may well have, but no failure of lint itself.
func timedLint(ctx context.Context, args ...string) (*timing, error) {
	lint := seatrial(append([]string{"lint"}, args...)...)
	lint.Env = []string{"HOME=" + lintHome(), "XDG_CACHE_HOME=" + lintHome()}
	return timedEither(ctx, []int{0, 1}, lint)
}

func milliseconds(seconds float64) string { return fmt.Sprintf("%.0f ms", 1000*seconds) }
