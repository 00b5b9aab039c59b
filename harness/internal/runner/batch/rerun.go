package batch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

// rerun is a command that makes this run alone. Nothing in it is masked, so that it runs when pasted. It is empty if that cannot be had.
func (j *job) rerun(flags []string) string {
	id := engine.ParseID(cmp.Or(j.Choice.Listed, j.Choice.ID.String()))
	if j.Choice.ID.Version != "" {
		id.Family, id.Version = j.Choice.ID.Family, j.Choice.ID.Version // a release may run for the entry of its SDK
	}
	if j.run.EngineID.Family == engine.FluxModel {
		id = id.As(engine.FluxModel)
	}
	words := slices.Concat([]string{"seatrial"}, j.Command, []string{"--engines=" + id.String()}, flags)
	if j.ValueFlags != nil {
		values, err := j.ValueFlags(j.run.Reveals)
		if err != nil {
			return ""
		}
		words = append(words, values...)
	}
	return shellescape.QuoteCommand(words)
}

// save keeps what would explain a failed run, and returns where.
func (b *Batch) save(ctx context.Context, j *job) (string, error) {
	parent := b.Options.Artifacts
	if parent == "" {
		failures, err := cache.User("failures")
		if err != nil {
			return "", err
		}
		parent = string(failures)
	}
	ctx, cancel := context.WithTimeout(ctx, closeLimit)
	defer cancel()
	return j.run.Save(ctx, parent)
}

// FolderOf is a chart's folder as a repository's files are named: from GitHub's workspace, else from the working directory.
// It is empty for any other sort of chart.
func FolderOf(location string) string {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return ""
	}
	whole, wholeErr := filepath.Abs(location)
	root, rootErr := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
	within, err := filepath.Rel(root, whole)
	if errors.Join(wholeErr, rootErr, err) != nil {
		return ""
	}
	return filepath.ToSlash(within)
}
