package flux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// resources lists what Flux applies from a folder with no kustomization file: all that source-controller has not left out.
func (c *cluster) resources(ctx context.Context, root, folder, ignore string) (names []string, err error) {
	isIgnored, err := c.ignored(ctx, root, folder, ignore)
	if err != nil {
		return nil, err
	}
	err = checkout.Walk(ctx, folder, func(file string, isFolder bool) error {
		name := "." + strings.TrimPrefix(file, folder)
		if isFolder {
			own := checkout.KustomizationIn(file)
			if own == "" {
				return nil
			}
			if !isIgnored(own) {
				names = append(names, name)
			}
			return fs.SkipDir
		}
		if !checkout.IsYAML(file) || isIgnored(file) {
			return nil
		}
		isApplied, err := c.isManifest(file)
		if isApplied {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// isManifest lets a stray file pass, which a source that the repository does not define may ignore. It fails if a definition would go with it.
func (c *cluster) isManifest(file string) (bool, error) {
	w := c.workspace
	objects, others, err := w.Read(file)
	if err != nil || !others {
		return true, err
	}
	if meant, edits := suggest.Nearest(filepath.Base(file), konfig.RecognizedKustomizationFileNames()); edits <= 2 {
		return false, yamlfile.Problem{File: w.Show(file), Err: suggest.Unknown("file name", filepath.Base(file), []string{meant})}
	}
	if slices.ContainsFunc(objects, func(o checkout.Object) bool { return o.Meant() != nil && o.Meant().LeadsToReleases() }) {
		problem := yamlfile.Problem{File: w.Show(file), Err: errors.New("Flux fails on this document, which has no kind or no name")} //nolint:staticcheck // a name
		documents, _ := yamlfile.Parse(problem.File, w.Raw(file))
		for _, document := range documents {
			kind, _ := document.Lookup(yamlfile.Path{"kind"})
			if name, _ := document.Lookup(yamlfile.Path{"metadata", "name"}); kind == "" || name == "" {
				return false, document.Problem(nil, problem.Err)
			}
		}
		return false, problem
	}
	w.Note("Warning: %s is not Kubernetes YAML, and is left out. Flux fails on such a file, unless .sourceignore names it.", w.Show(file))
	return false, nil
}

// ignored gives a test for the files in a folder that source-controller leaves out. Flux's own loader would follow any link.
func (c *cluster) ignored(ctx context.Context, root, folder, ignore string) (func(file string) bool, error) {
	parts := func(file string) []string { return strings.Split(file, string(filepath.Separator)) }
	patterns := sourceignore.ReadPatterns(strings.NewReader(""), nil)
	read := func(place string) error {
		text, err := c.workspace.Text(filepath.Join(place, sourceignore.IgnoreFile))
		if patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(text), parts(place))...); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	err := cmp.Or(read(root), checkout.Walk(ctx, root, func(place string, isFolder bool) error {
		switch {
		case !isFolder:
			return nil
		case !checkout.Within(folder, place) && !checkout.Within(place, folder):
			return fs.SkipDir
		}
		return read(place)
	}))
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), parts(root))...)
	matcher := sourceignore.NewDefaultMatcher(patterns, parts(root))
	return func(file string) bool { return matcher.Match(parts(file), false) }, err
}
