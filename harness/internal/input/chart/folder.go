package chart

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Links lists those in a chart's folder, and in the folders that they lead to. It leaves out what .helmignore does, but for ci/.
// It fails for one that leads out of the repository or in a circle, and reads nothing there.
func Links(folder string) ([]string, error) {
	rulesFile := filepath.Join(folder, ignore.HelmIgnore)
	if err := gitrepo.CheckLinks(rulesFile); err != nil {
		return nil, err
	}
	rules, err := ignore.ParseFile(rulesFile)
	if err != nil {
		rules = ignore.Empty() // Helm's loader says what is wrong with one that is there
	}
	rules.AddDefaults()
	w := linkWalk{root: folder, rules: rules}
	err = w.walk("", []string{gitrepo.Follow(folder).Target})
	return w.links, err
}

type linkWalk struct {
	root    string
	rules   *ignore.Rules
	links   []string
	entries int
}

// walk takes a folder by its name within the chart. Above has the real paths of the folders on the way, its own last.
func (w *linkWalk) walk(within string, above []string) error {
	entries, _ := os.ReadDir(filepath.Join(w.root, within)) // Helm's loader meets the error too
	if w.entries += len(entries); w.entries > maxFiles {
		return fmt.Errorf("%w: its folder has more than the limit of %d files", ErrTooLarge, maxFiles)
	}
	for _, entry := range entries {
		name, isLink := path.Join(within, entry.Name()), entry.Type() == fs.ModeSymlink
		if !isLink && (!entry.IsDir() || isGitFile(name)) {
			continue
		}
		location := filepath.Join(w.root, name)
		info, err := os.Stat(location)
		if err == nil && name != "ci" && within != "ci" && w.rules.Ignore(name, info) {
			continue
		}
		target := filepath.Join(above[len(above)-1], entry.Name())
		if isLink {
			if err := gitrepo.CheckLinks(location); err != nil {
				return err
			}
			w.links, target = append(w.links, location), gitrepo.Follow(location).Target
		}
		if err != nil || !info.IsDir() {
			continue
		}
		if slices.Contains(above, target) {
			return fmt.Errorf("%s leads in a circle of links", name)
		}
		if err := w.walk(name, append(slices.Clip(above), target)); err != nil {
			return err
		}
	}
	return nil
}

// HoldsNoChart is true of a sound archive with no Chart.yaml. Of a damaged one, nobody can tell.
func HoldsNoChart(archive string) bool {
	if gitrepo.CheckLinks(archive) != nil {
		return false
	}
	file, err := os.Open(archive)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	for entries := tar.NewReader(io.LimitReader(unpacked, loader.MaxDecompressedChartSize)); ; {
		header, err := entries.Next()
		if err != nil || path.Base(header.Name) == "Chart.yaml" {
			return errors.Is(err, io.EOF)
		}
	}
}

// isGitFile reports whether a name within a chart is git's own. Helm would give those to the templates, and they may hold a token.
func isGitFile(name string) bool { return slices.Contains(strings.Split(name, "/"), ".git") }
