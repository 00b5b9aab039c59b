package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/result"
)

// complaint is an error or a warning of a tool. Its cause is the same before and at a fix that does not concern it.
type complaint struct{ id, cause, text string }

type tool struct {
	name string
	lint func(ctx context.Context, chart string) []complaint
}

// tools returns those whose commands are given.
func tools(seatrial, helm string) []tool {
	var given []tool
	if seatrial != "" {
		given = append(given, tool{"seatrial", func(ctx context.Context, chart string) []complaint { return explore(ctx, seatrial, chart) }})
	}
	if helm != "" {
		given = append(given, tool{"helm", func(ctx context.Context, chart string) []complaint { return helmLint(ctx, helm, chart) }})
	}
	return given
}

func measure(ctx context.Context, charts checkouts, bugs []fix, tools []tool) error {
	found := map[string]int{}
	for _, bug := range bugs {
		before, after, err := charts.around(ctx, bug)
		if err != nil {
			return fmt.Errorf("%s %s: %w", bug.repository, bug.commit, err)
		}
		fmt.Println(bug.repository, bug.commit, bug.chart)
		for _, tool := range tools {
			complaints := tool.lint(ctx, before)
			if len(complaints) > 0 {
				complaints = gone(complaints, tool.lint(ctx, after), bug.coincidences)
			}
			for _, c := range complaints {
				fmt.Printf("  %s: %s: %s\n", tool.name, c.id, c.text)
			}
			if len(complaints) > 0 {
				found[tool.name]++
			}
		}
	}
	for _, tool := range tools {
		fmt.Printf("%s: %d of %d\n", tool.name, found[tool.name], len(bugs))
	}
	return nil
}

// gone returns each cause that the fix ends, once.
func gone(before, after []complaint, coincidences []string) []complaint {
	var ended []complaint
	for _, c := range before {
		same := func(other complaint) bool { return other.cause == c.cause }
		if !slices.ContainsFunc(after, same) && !slices.ContainsFunc(ended, same) && !slices.Contains(coincidences, c.id) {
			ended = append(ended, c)
		}
	}
	return ended
}

// explore leaves the report beside the chart. A run that writes no report is itself the complaint.
func explore(ctx context.Context, seatrial, chart string) []complaint {
	file := chart + ".json"
	_ = os.Remove(file)
	failure := command.Command{Name: seatrial, Args: []string{"lint", ".", "--explore", "--offline", "--report-json", file}, Dir: chart}.Run(ctx)
	var report result.Report
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &report) != nil {
		return []complaint{{id: "no-report", cause: "no-report", text: fmt.Sprint(failure)}}
	}
	var complaints []complaint
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			for _, finding := range step.Findings {
				if finding.Severity != result.Error && finding.Severity != result.Warning {
					continue
				}
				text := finding.Message
				if finding.With != nil {
					text += " With " + finding.With.Flags
				}
				complaints = append(complaints, complaint{id: finding.ID, cause: finding.ID + " " + finding.Cause, text: text})
			}
		}
	}
	return complaints
}

var (
	helmComplaint = regexp.MustCompile(`^(\[ERROR\]|\[WARNING\]|Error:)`)
	// A fix moves the lines of the faults that it leaves.
	numbers = regexp.MustCompile(`\d+`)
)

// helmLint runs helm lint and helm template, with the defaults and with each values file of ci/, as seatrial does.
func helmLint(ctx context.Context, helm, chart string) []complaint {
	valueFlags := [][]string{nil}
	files, _ := fs.Glob(os.DirFS(chart), "ci/*-values.yaml")
	for _, file := range files {
		valueFlags = append(valueFlags, []string{"--values", file})
	}
	var complaints []complaint
	for _, flags := range valueFlags {
		output, _ := command.Command{Name: helm, Args: append([]string{"lint", "."}, flags...), Dir: chart}.Output(ctx)
		if err := (command.Command{Name: helm, Args: append([]string{"template", "."}, flags...), Dir: chart}).Run(ctx); err != nil {
			output += "\nError: " + err.Error()
		}
		for line := range strings.Lines(output) {
			if helmComplaint.MatchString(line) {
				complaints = append(complaints, complaint{id: "helm", cause: numbers.ReplaceAllString(line, ""), text: strings.TrimSpace(line)})
			}
		}
	}
	return complaints
}
