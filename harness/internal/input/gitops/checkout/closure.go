package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Closure is what a build of a folder would read.
type Closure struct {
	// Files are the kustomization files, resources and patches. The folder's own kustomization file is the first.
	Files []string
	// Mistake is the first that is seen in a kustomization file.
	Mistake error
	// HasRemotes says that it names a remote base.
	HasRemotes bool
}

// Closure builds nothing.
func (w *Workspace) Closure(root, folder string) (closure Closure) {
	seen := map[string]bool{}
	var visit func(place string)
	visit = func(place string) {
		if seen[place] {
			return
		}
		if seen[place] = true; IsFile(place) {
			closure.Files = append(closure.Files, place)
			return
		}
		file := KustomizationIn(place)
		if file == "" {
			return
		}
		closure.Files = append(closure.Files, file)
		names, err := w.namedBy(file)
		closure.Mistake = cmp.Or(closure.Mistake, err)
		for _, name := range names {
			if remote.MatchString(name) {
				closure.HasRemotes = true
				continue
			}
			target, err := w.follow(root, file, name)
			if closure.Mistake = cmp.Or(closure.Mistake, err); err != nil {
				continue
			}
			if link := filepath.Join(place, name); link != target && IsFile(link) {
				visit(link)
			}
			visit(target)
		}
	}
	visit(folder)
	return closure
}

// follow gives the real place of what a kustomization file names.
func (w *Workspace) follow(root, file, name string) (string, error) {
	place := source.Near(filepath.Dir(file), name)
	err := gitrepo.Boundary(root).Check(place, name)
	if err == nil {
		place, err = filepath.EvalSymlinks(place)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = missing(name)
	}
	if err != nil {
		return "", yamlfile.Problem{File: w.Show(file), Line: LineOf(w.Raw(file), regexp.QuoteMeta(name)), Err: err}
	}
	return place, nil
}

// namedBy lists the resources and patches of a kustomization file. With an error, it lists those that the file seems to name.
func (w *Workspace) namedBy(file string) (names []string, err error) {
	if err := w.CheckKustomization(file, false); err != nil {
		return w.PathsIn(file, filepath.Dir(file)), err
	}
	var k kustypes.Kustomization
	text, _ := w.Text(file) // it has just been read
	if err := yaml.Unmarshal(text, &k); err != nil {
		return nil, fmt.Errorf("%s: %w", w.Show(file), err)
	}
	names = slices.Concat(k.Resources, k.Bases, k.Components)           //nolint:staticcheck // repositories still use the old keys
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // likewise
		names = append(names, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // likewise
		if !strings.Contains(string(patch), ":") { // or else it is written in place
			names = append(names, string(patch))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}

var comment, word = regexp.MustCompile(`(?m)(^|\s)#.*`), regexp.MustCompile(`[\w./-]*\w/?`)

// PathsIn lists the words of a file that are paths from a folder. It is for a file that cannot be read as it was meant.
func (w *Workspace) PathsIn(file, folder string) []string {
	return lists.Filter(word.FindAllString(comment.ReplaceAllString(string(w.Raw(file)), ""), -1), func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil && !filepath.IsAbs(name)
	})
}
