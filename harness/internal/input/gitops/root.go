package gitops

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

// writtenPath matches the paths that definitions give from a repository's root, as far as they hold no pattern or variable.
var writtenPath = regexp.MustCompile(`(?:\bpath"?: *["']?|\bchart"?: *["']?\./|\$\w+/)([\w./-]+)`)

// RootOf guesses the root of a repository that has no .git, such as an unpacked archive.
// It is the folder around the path that holds the most of what the path's files name, and the nearest of those.
func RootOf(ctx context.Context, path string) string {
	const mostLevels = 8
	w, folder := &checkout.Workspace{}, path
	if checkout.IsFile(path) {
		folder = filepath.Dir(path)
	}
	files := []string{path}
	_ = checkout.Walk(ctx, path, func(file string, isFolder bool) error { // Read will say what is wrong
		if !isFolder && checkout.IsYAML(file) {
			files = append(files, file)
		}
		return nil
	})
	var written []string
	for i := 0; i < len(files); i++ {
		file := files[i]
		if checkout.Within(path, file) && file == checkout.KustomizationIn(filepath.Dir(file)) {
			for _, read := range w.Closure(string(filepath.Separator), filepath.Dir(file)).Files {
				if !checkout.Within(path, read) {
					files = append(files, read)
				}
			}
		}
		for !checkout.Within(folder, file) {
			folder = filepath.Dir(folder)
		}
		if w.MayDefine(file) {
			for _, match := range writtenPath.FindAllSubmatch(w.Raw(file), -1) {
				// A path that starts with / is one of a JSON patch, or of a chart's values.
				if name := string(match[1]); !strings.HasPrefix(name, "/") {
					written = append(written, name)
				}
			}
		}
	}
	root, most := folder, 0
	for level := 0; level < mostLevels && folder != filepath.Dir(folder); level, folder = level+1, filepath.Dir(folder) {
		held := 0
		for _, name := range written {
			if _, err := checkout.Join(folder, folder, name); err == nil {
				held++
			}
		}
		if held > most {
			root, most = folder, held
		}
	}
	return root
}
