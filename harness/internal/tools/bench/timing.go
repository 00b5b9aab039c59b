package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// tries is how often a short measure is taken. The median counts.
const tries = 3

// row is one line of the table.
type row struct {
	work, ours, beside, target string
	met                        bool
}

func (r row) String() string {
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", r.work, r.ours, r.beside, r.target, map[bool]string{true: "yes", false: "**no**"}[r.met])
}

// timing is what one run of a program cost, in seconds.
type timing struct {
	began time.Time
	// printed is the time to its first output, which for seatrial is the report.
	printed, ended, processor float64
	megabytes                 float64
	output                    bytes.Buffer
	progress                  progressLog
}

// progressLog is a program's standard error, with the second at which each part of it came.
type progressLog struct {
	began time.Time
	parts []string
	times []float64
}

func (l *progressLog) Write(text []byte) (int, error) {
	l.parts, l.times = append(l.parts, string(text)), append(l.times, time.Since(l.began).Seconds())
	return len(text), nil
}

func (l *progressLog) timeOf(text string) (float64, error) {
	at := slices.IndexFunc(l.parts, func(part string) bool { return strings.Contains(part, text) })
	if at < 0 {
		return 0, fmt.Errorf("the progress never said %q", text)
	}
	return l.times[at], nil
}

func (t *timing) Write(text []byte) (int, error) {
	if t.output.Len() == 0 {
		t.printed = time.Since(t.began).Seconds()
	}
	return t.output.Write(text)
}

func seatrial(args ...string) command.Command { return command.New("bin/seatrial", args...) }

// timed fails unless the program ends with the given status: a quick wrong answer is no result.
// Its timing is never nil.
func timed(ctx context.Context, status int, c command.Command) (*timing, error) {
	return timedEither(ctx, []int{status}, c)
}

// timedEither takes any of several statuses.
func timedEither(ctx context.Context, statuses []int, c command.Command) (*timing, error) {
	t := &timing{began: time.Now(), progress: progressLog{began: time.Now()}}
	process := exec.CommandContext(ctx, c.Name, c.Args...)
	process.Dir, process.Stdout, process.Stderr = c.Dir, t, &t.progress
	process.Env = append(process.Environ(), c.Env...)
	process.Cancel = func() error { return nil } // it has the terminal's Ctrl-C too, and a second would cut its clean-up short
	err := process.Run()
	if process.ProcessState == nil || ctx.Err() != nil {
		return t, errors.Join(err, ctx.Err())
	}
	if got := process.ProcessState.ExitCode(); !slices.Contains(statuses, got) {
		output, progress := command.LastLines(t.output.String()), command.LastLines(strings.Join(t.progress.parts, ""))
		return t, fmt.Errorf("%s ended with status %d, not %v:\n%s\n%s", process, got, statuses, output, progress)
	}
	t.ended, t.processor = time.Since(t.began).Seconds(), (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds()
	t.megabytes = peakMegabytes(process.ProcessState)
	return t, nil
}

// reported times seatrial, and reads its report.
func reported(ctx context.Context, args ...string) (*timing, *result.Report, error) {
	t, err := timed(ctx, 0, seatrial(append(args, "--report-json", reportFile())...))
	if err != nil {
		return nil, nil, err
	}
	found, err := readReport()
	return t, found, err
}

func reportFile() string { return scratch + "/report.json" }

func readReport() (*result.Report, error) {
	data, err := os.ReadFile(reportFile())
	if err != nil {
		return nil, err
	}
	return report.Read(data)
}

// medians takes each measure in turn, again and again, so that a change in the machine's mood reaches them all.
func medians(takes ...func() (float64, error)) ([]float64, error) {
	taken := make([][]float64, len(takes))
	for range tries {
		for i, take := range takes {
			value, err := take()
			if err != nil {
				return nil, err
			}
			taken[i] = append(taken[i], value)
		}
	}
	return lists.Map(taken, median), nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func seconds(value float64) string { return fmt.Sprintf("%.1f s", value) }
