package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// fixesFile has a line for each fix that was drawn: the draw, the repository, the commit, the chart's folder and the label.
// The ids of findings that go away at the fix by coincidence may follow.
//
//go:embed fixes.tsv
var fixesFile string

// label says what was wrong, by the commit's message and diff alone.
type label string

const (
	// broke: for some values the chart does not render, is refused, or cannot work on Kubernetes.
	broke label = "broke"
	// noEffect: a value did nothing, or landed in the wrong place.
	noEffect label = "no-effect"
	// application: the fix is in the program's own flags, config or scripts, or nothing was broken.
	application label = "application"
)

type fix struct {
	draw       int
	repository string
	commit     string
	chart      string
	label      label
	// coincidences are the ids of findings that go away at the fix, and are not the bug.
	coincidences []string
}

func parseFixes(text string) ([]fix, error) {
	var fixes []fix
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 5 || !slices.Contains([]label{broke, noEffect, application}, label(fields[4])) {
			return nil, fmt.Errorf("want a draw, a repository, a commit, a chart and a label: %q", line)
		}
		draw, err := strconv.Atoi(fields[0])
		if err != nil {
			return nil, fmt.Errorf("the draw of %q: %w", line, err)
		}
		fixes = append(fixes, fix{
			draw: draw, repository: fields[1], commit: fields[2], chart: fields[3], label: label(fields[4]), coincidences: fields[5:],
		})
	}
	return fixes, nil
}

// halves splits a draw's bugs by its seed. Nobody can tell a bug's half while labelling it.
func halves(fixes []fix, draw int) map[string][]fix {
	bugs := slices.DeleteFunc(slices.Clone(fixes), func(f fix) bool { return f.draw != draw || f.label != broke })
	bugs = shuffled(bugs, fmt.Sprintf("%d half", draw))
	return map[string][]fix{"development": bugs[:len(bugs)/2], "unseen": bugs[len(bugs)/2:]}
}
