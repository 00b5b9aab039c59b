package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A candidate changes at most this much of one chart's templates.
const (
	mostFiles = 3
	mostLines = 20
)

var (
	saysFix      = regexp.MustCompile(`(?i)\b(bug|hot)?fix`)
	templateFile = regexp.MustCompile(`^(?:(.+?)/)?templates/.+\.(?:ya?ml|tpl)$`)
)

// draw returns the small fixes of the repositories in the seed's order, one of each repository in turn.
// It leaves out those that are known.
func draw(ctx context.Context, clones clones, repositories []string, seed int, known []fix) ([]fix, error) {
	var queues [][]fix
	for _, repository := range repositories {
		log, err := clones.git(ctx, repository, "log", "--since=2023-01-01T00:00:00Z", "--no-merges", "--no-renames",
			"--regexp-ignore-case", "--grep=fix", "--numstat", "--format=%x00%H %s", "--", "*templates/*")
		if err != nil {
			return nil, err
		}
		fresh := slices.DeleteFunc(smallFixes(repository, log), func(candidate fix) bool {
			return slices.ContainsFunc(known, func(f fix) bool { return f.commit == candidate.commit })
		})
		queues = append(queues, shuffled(fresh, strconv.Itoa(seed)))
	}
	return inTurn(queues), nil
}

// smallFixes reads a log in which each commit is a NUL, its hash and subject, and its lines of --numstat.
func smallFixes(repository, log string) []fix {
	var fixes []fix
	for _, entry := range strings.Split(log, "\x00")[1:] {
		header, stats, _ := strings.Cut(entry, "\n")
		commit, subject, _ := strings.Cut(header, " ")
		if chart, small := smallChange(stats); small && saysFix.MatchString(subject) {
			fixes = append(fixes, fix{repository: repository, commit: commit[:12], chart: chart})
		}
	}
	return fixes
}

func smallChange(stats string) (chart string, small bool) {
	charts := map[string]bool{}
	var files, lines int
	for line := range strings.Lines(stats) {
		var added, removed int
		var file string
		if _, err := fmt.Sscan(line, &added, &removed, &file); err != nil {
			continue
		}
		if match := templateFile.FindStringSubmatch(file); match != nil {
			charts[path.Clean(match[1])] = true
			files++
			lines += added + removed
		}
	}
	if len(charts) != 1 || files > mostFiles || lines > mostLines {
		return "", false
	}
	return slices.Collect(maps.Keys(charts))[0], true
}

// shuffled orders by a hash, so that a clone with more commits keeps the order of the others.
func shuffled(fixes []fix, seed string) []fix {
	rank := func(f fix) []byte {
		sum := sha256.Sum256([]byte(seed + " " + f.commit))
		return sum[:]
	}
	return slices.SortedFunc(slices.Values(fixes), func(a, b fix) int { return slices.Compare(rank(a), rank(b)) })
}

func inTurn(queues [][]fix) []fix {
	var fixes []fix
	for turn := 0; ; turn++ {
		taken := len(fixes)
		for _, queue := range queues {
			if turn < len(queue) {
				fixes = append(fixes, queue[turn])
			}
		}
		if len(fixes) == taken {
			return fixes
		}
	}
}
