package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// clones is a folder that holds each clone as OWNER/NAME.
type clones string

func (c clones) git(ctx context.Context, repository string, args ...string) (string, error) {
	return command.Command{Name: "git", Args: args, Dir: filepath.Join(string(c), repository)}.Output(ctx)
}

// revision is a chart's folder at a commit.
type revision struct{ repository, commit, chart string }

// checkouts keeps charts, with their dependencies, in a folder.
type checkouts struct {
	clones clones
	folder string
}

// around returns the folders of the chart before the fix and at it.
func (c checkouts) around(ctx context.Context, f fix) (before, after string, err error) {
	date, err := c.clones.git(ctx, f.repository, "log", "-1", "--format=%cI", f.commit)
	if err != nil {
		return "", "", err
	}
	before, after = filepath.Join(c.folder, f.commit, "before"), filepath.Join(c.folder, f.commit, "after")
	for folder, commit := range map[string]string{before: f.commit + "^", after: f.commit} {
		if _, err := os.Stat(folder); err == nil {
			continue
		}
		// Only a whole checkout gets the name that a later run takes on trust.
		partial := folder + ".partial"
		if err := os.RemoveAll(partial); err != nil {
			return "", "", err
		}
		if err := c.export(ctx, revision{f.repository, commit, f.chart}, date, partial); err != nil {
			return "", "", err
		}
		if err := os.Rename(partial, folder); err != nil {
			return "", "", err
		}
	}
	return before, after, nil
}

// export writes a chart, and its dependencies as they were at the date. An empty chart stands for one that no clone has.
func (c checkouts) export(ctx context.Context, r revision, date, folder string) error {
	if err := c.unpack(ctx, r, folder); err != nil {
		return err
	}
	loaded, err := loader.LoadDir(folder)
	if err != nil {
		return fmt.Errorf("%s at %s: %w", r.chart, r.commit, err)
	}
	present := map[string]bool{}
	for _, subchart := range loaded.Dependencies() {
		present[subchart.Name()] = true
	}
	for _, dependency := range loaded.Metadata.Dependencies {
		if present[dependency.Name] {
			continue
		}
		present[dependency.Name] = true
		into := filepath.Join(folder, "charts", dependency.Name)
		source, found, err := c.locate(ctx, r, dependency, date)
		switch {
		case err != nil:
		case found:
			err = c.export(ctx, source, date, into)
		default:
			err = writeEmptyChart(dependency, into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c checkouts) unpack(ctx context.Context, r revision, folder string) error {
	var archive bytes.Buffer
	tree := r.commit + ":" + strings.TrimPrefix(r.chart, ".")
	git := command.Command{Name: "git", Args: []string{"archive", tree}, Dir: filepath.Join(string(c.clones), r.repository), Stdout: &archive}
	if err := git.Run(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	if err := (command.Command{Name: "tar", Args: []string{"-x"}, Dir: folder, Stdin: &archive}).Run(ctx); err != nil {
		return err
	}
	// A link out of the chart, as to the repository's README, now leads nowhere.
	return command.Command{Name: "find", Args: []string{"-L", ".", "-type", "l", "-exec", "rm", "{}", "+"}, Dir: folder}.Run(ctx)
}

// locate finds the newest version that the dependency allows, in a clone whose owner its repository's address names.
func (c checkouts) locate(ctx context.Context, parent revision, dependency *chart.Dependency, date string) (revision, bool, error) {
	if relative, local := strings.CutPrefix(dependency.Repository, "file://"); local {
		return revision{parent.repository, parent.commit, path.Join(parent.chart, relative)}, true, nil
	}
	allowed, err := semver.NewConstraint(dependency.Version)
	if err != nil {
		return revision{}, false, fmt.Errorf("the version of %s: %w", dependency.Name, err)
	}
	folders, err := filepath.Glob(filepath.Join(string(c.clones), "*", "*"))
	if err != nil {
		return revision{}, false, err
	}
	for _, folder := range folders {
		owner := filepath.Base(filepath.Dir(folder))
		if !strings.Contains(strings.ToLower(dependency.Repository), strings.ToLower(owner)) {
			continue
		}
		repository := path.Join(owner, filepath.Base(folder))
		for _, shelf := range []string{owner, "charts", "library", "."} {
			chartFolder := path.Join(shelf, dependency.Name)
			log, err := c.clones.git(ctx, repository, "log", "--before="+date, "--patch", "--format=commit %H", "--", chartFolder+"/Chart.yaml")
			if err != nil {
				return revision{}, false, err
			}
			if commit, found := release(log, allowed); found {
				return revision{repository, commit, chartFolder}, true, nil
			}
		}
	}
	return revision{}, false, nil
}

// release returns the first commit in the patches of a Chart.yaml that sets an allowed version.
func release(log string, allowed *semver.Constraints) (commit string, found bool) {
	for line := range strings.Lines(log) {
		if hash, is := strings.CutPrefix(line, "commit "); is {
			commit = strings.TrimSpace(hash)
		}
		if text, is := strings.CutPrefix(line, "+version:"); is {
			if version, err := semver.NewVersion(strings.Trim(text, "\"' \r\n")); err == nil && allowed.Check(version) {
				return commit, true
			}
		}
	}
	return "", false
}

func writeEmptyChart(dependency *chart.Dependency, folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	lowest := strings.NewReplacer("x", "0", "*", "0").Replace(strings.TrimLeft(dependency.Version, "^~>= "))
	metadata := &chart.Metadata{APIVersion: chart.APIVersionV2, Name: dependency.Name, Version: lowest, Description: "An empty stand-in."}
	return chartutil.SaveChartfile(filepath.Join(folder, "Chart.yaml"), metadata)
}
