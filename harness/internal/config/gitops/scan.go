package gitops

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/config/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/release"
)

// index is what can be told of a repository from its files as they are written, with nothing built.
type index struct {
	workspace *checkout.Workspace
	// objects holds those of the files that may matter, and files their names in order.
	objects map[string][]checkout.Object
	files   []string
	// broken marks the files that seem to define releases, and do not parse.
	broken map[string]bool
	// complete marks, by kind and name, the definitions that say where their chart or their files are.
	complete map[string]bool
	// closures holds, for each folder with a kustomization file, the files that it reads.
	closures map[string][]string
	entries  []*entry
}

// mayMatter matches the files that can define a release, or something that one refers to.
var mayMatter = regexp.MustCompile(`fluxcd\.|argoproj\.io|kind"?: *["']?(ConfigMap|\w*Secret)\b`)

// scan skips charts, whose templates are not YAML, and hidden folders, unless they lead to the path.
func scan(ctx context.Context, w *checkout.Workspace, path string) (*index, error) {
	x := &index{workspace: w, objects: map[string][]checkout.Object{}, broken: map[string]bool{}, complete: map[string]bool{}, closures: map[string][]string{}}
	var charts []string
	visit := func(file string, isFolder bool) error {
		name := filepath.Base(file)
		switch {
		case !isFolder:
			if checkout.IsYAML(file) || file == path {
				x.read(file, file == path)
			}
		case (strings.HasPrefix(name, ".") || name == "node_modules" || checkout.IsFile(filepath.Join(file, ".git"))) && !checkout.Within(file, path):
			return fs.SkipDir
		case (name == "templates" || name == "charts") && checkout.IsChart(filepath.Dir(file)) && !checkout.Within(file, path):
			return fs.SkipDir
		case checkout.IsChart(file):
			if argocd.HasApplicationTemplates(ctx, w, file) {
				charts = append(charts, file)
			}
		case checkout.KustomizationIn(file) != "":
			x.closures[file] = w.Closure(w.Root, file)
		}
		return nil
	}
	_ = visit(w.Root, true) // it holds the path, so it is not skipped
	if err := checkout.Walk(ctx, w.Root, visit); err != nil {
		return nil, err
	}
	x.findEntries(charts)
	return x, nil
}

func (x *index) read(file string, isNamed bool) {
	text, err := x.workspace.Text(file)
	if err == nil && !isNamed && !mayMatter.Match(text) {
		return
	}
	objects, _, err := x.workspace.Read(file)
	for _, o := range objects {
		x.complete[o.String()] = x.complete[o.String()] || flux.Defines(o) || argocd.Defines(o)
	}
	if x.objects[file], x.files = objects, append(x.files, file); err != nil {
		// A file with {{ that does not parse is some other tool's template.
		x.broken[file] = isNamed || checkout.MayDefine(text) && !bytes.Contains(text, []byte("{{"))
	}
}

// unapplied gives a function that finds an object among the files: the nearest, if only one is.
// The ConfigMaps and Secrets in the folders of other entry points belong to other clusters.
func (x *index) unapplied(from *entry) func(matches func(checkout.Object) bool, near string, isSource bool) (checkout.Object, bool) {
	return func(matches func(checkout.Object) bool, near string, isSource bool) (nearest checkout.Object, found bool) {
		best := -1
		for _, file := range x.files {
			for _, object := range x.objects[file] {
				if !matches(object) || isSource && object.Text("spec", "url")+object.Text("spec", "chart")+object.Text("spec", "bucketName") == "" || !isSource && x.belongsToAnother(file, from) {
					continue
				}
				switch shared := max(sharedDepth(file, near), sharedDepth(file, from.files[0])); {
				case shared > best:
					nearest, found, best = object, true, shared
				case shared == best && !reflect.DeepEqual(object.Object, nearest.Object):
					found = false
				}
			}
		}
		if !found {
			return checkout.Object{}, false
		}
		return nearest, true
	}
}

func (x *index) belongsToAnother(file string, own *entry) bool {
	return slices.ContainsFunc(x.entries, func(other *entry) bool {
		return other.standsAlone && checkout.Within(other.home(), file) && !checkout.Within(other.home(), own.folder) && !checkout.Within(own.home(), other.folder)
	})
}

// sharedDepth counts the folders that two paths start with.
func sharedDepth(one, other string) (depth int) {
	a, b := strings.Split(one, string(filepath.Separator)), strings.Split(other, string(filepath.Separator))
	for depth < min(len(a), len(b)) && a[depth] == b[depth] {
		depth++
	}
	return depth
}

// concerns gives a test for the releases that a path defines, leads to, patches, or holds the chart of.
func (x *index) concerns(path string) func(*release.Release) bool {
	inPath := func(file string) bool { return checkout.Within(path, file) }
	read, named := map[string]bool{}, map[string]bool{}
	for folder, files := range x.closures {
		for _, file := range files {
			read[file] = read[file] || inPath(folder) || files[0] == path
		}
	}
	for _, file := range x.files {
		for _, object := range x.objects[file] {
			named[object.String()] = named[object.String()] || inPath(file)
		}
	}
	return func(r *release.Release) bool {
		d := r.Definition
		return slices.ContainsFunc(d.Below(), inPath) || r.Chart.IsOnDisk() && inPath(r.Chart.Ref.Chart) ||
			(read[d.File] || named[d.String()]) && slices.ContainsFunc(d.Inputs, inPath)
	}
}
