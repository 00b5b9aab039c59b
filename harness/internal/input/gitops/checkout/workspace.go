// Package checkout reads the files of GitOps repositories. It writes to none of them, and decrypts nothing.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// Workspace is this repository, and the others that are at hand. All its paths are absolute, with links resolved.
// It is not safe for concurrent use.
type Workspace struct {
	// Root is this repository's, and Remotes are its URLs.
	Root    string
	Remotes []string
	// Mapped holds local folders by the URL or the name of a source.
	Mapped map[string]string
	// Fetch, unless it is nil, allows cloning other repositories, and fetching remote bases.
	Fetch *Fetcher
	// Pins is nil outside a git repository, where the working tree stands for every revision.
	Pins *Pins
	// Scratch is an empty folder, which the caller removes.
	Scratch string

	taken   Record
	origins map[string]string
	clones  map[clone]cloned
	// overlayFolder holds the file that Flux's generator reads.
	overlayFolder string
}

// Fetcher gets what is not at hand.
type Fetcher struct {
	Loader *source.Loader
	// Offline keeps kustomize, which fetches by itself, on loopback. The Loader has a setting of its own.
	Offline bool
}

// Record is what has been learned beside the objects.
type Record struct {
	Notes     []string
	Omissions []Omission
	// Used marks the files that a definition applies.
	Used map[string]bool
}

// Note keeps a sentence for the user, once.
func (w *Workspace) Note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(w.taken.Notes, text) {
		w.taken.Notes = append(w.taken.Notes, text)
	}
}

// Use marks a file as applied by a definition, and what it is a link to.
func (w *Workspace) Use(file string) {
	if w.taken.Used == nil {
		w.taken.Used = map[string]bool{}
	}
	w.taken.Used[w.Origin(file)] = true
	w.taken.Used[gitrepo.Follow(w.Origin(file)).Target] = true
}

// Take gives what has been recorded since it was last called.
func (w *Workspace) Take() (record Record) {
	record, w.taken = w.taken, Record{}
	return record
}

// Origin is the file that a copy was made of, or the working tree's for one of a pinned revision, or else the file itself.
func (w *Workspace) Origin(file string) string {
	if origin, isCopy := w.origins[file]; isCopy {
		return origin
	}
	file, _ = w.unpinned(file)
	return file
}

// Write makes a file in a folder of Temp, and remembers what it is a copy of.
func (w *Workspace) Write(file string, data []byte, origin string) error {
	if w.origins == nil {
		w.origins = map[string]string{}
	}
	w.origins[file] = w.Origin(origin)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

// Temp makes an empty folder in Scratch.
func (w *Workspace) Temp() (string, error) {
	folder, err := os.MkdirTemp(w.Scratch, "")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// Show is a path for a message: from the root, if it is in this repository.
func (w *Workspace) Show(file string) string {
	if file = w.Origin(file); file == w.Root {
		return "."
	}
	return w.Shorten(file)
}

// Shorten takes this machine's folders out of a text.
func (w *Workspace) Shorten(text string) string {
	for _, key := range slices.SortedFunc(maps.Keys(w.clones), func(a, b clone) int { return strings.Compare(a.url, b.url) }) {
		if folder := w.clones[key].folder; folder != "" {
			text = strings.ReplaceAll(text, folder, Canonical(key.url))
		}
	}
	if w.Pins != nil {
		for _, pin := range w.Pins.folders {
			if pin.folder != "" {
				text = strings.ReplaceAll(text, pin.folder, w.Root)
			}
		}
	}
	return strings.ReplaceAll(text, w.Root+string(filepath.Separator), "")
}

// Within reports whether a path is a folder or lies below it.
func Within(folder, file string) bool {
	return file == folder || strings.HasPrefix(file, strings.TrimSuffix(folder, string(filepath.Separator))+string(filepath.Separator))
}

// Join gives the place of a path that a definition wrote, from a folder of a source. A path that starts with / is from the source's root.
// It fails with fs.ErrNotExist if nothing is there, and refuses a path or a link that leaves the source.
func Join(root, folder, written string) (string, error) {
	if strings.HasPrefix(written, "/") {
		folder = root
	}
	file := filepath.Join(folder, filepath.FromSlash(written))
	if err := gitrepo.Boundary(root).Check(file, written); err != nil {
		return "", err
	}
	file, err := filepath.EvalSymlinks(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", missing(written)
	}
	return file, err
}

type missing string

func (m missing) Error() string { return "there is no " + string(m) }
func (missing) Unwrap() error   { return fs.ErrNotExist }

// IsFile reports whether a path is a regular file, or a link to one.
func IsFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// LeadsOut reports whether an error is the refusal of a path or a link that leaves its repository.
func LeadsOut(err error) bool {
	_, leads := errors.AsType[*gitrepo.OutsideError](err)
	return leads
}

// IsChart reports whether a folder is a Helm chart.
func IsChart(folder string) bool { return IsFile(filepath.Join(folder, "Chart.yaml")) }

// IsYAML reports whether a file's name is that of a YAML file.
func IsYAML(file string) bool { return filepath.Ext(file) == ".yaml" || filepath.Ext(file) == ".yml" }

// maxEntries keeps a path such as the home folder from being searched for minutes.
const maxEntries = 300_000

// Walk visits what is below a folder, in order, apart from .git. visit may return fs.SkipDir.
func Walk(ctx context.Context, folder string, visit func(file string, isFolder bool) error) error {
	entries := 0
	return filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case entries > maxEntries:
			return fmt.Errorf("%s holds more than the limit of %d files", folder, maxEntries)
		case file == folder:
			return err
		case errors.Is(err, fs.ErrPermission), entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err != nil:
			return err
		}
		return visit(file, entry.IsDir())
	})
}
