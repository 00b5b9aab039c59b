package gitops

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/crds"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
)

// index is what can be told of a repository from its files as they are written, with nothing built.
type index struct {
	workspace *checkout.Workspace
	// objects holds those of the files that may matter, and files their names in order.
	objects map[string][]checkout.Object
	files   []string
	// named holds the same objects.
	named flux.ByName
	// broken marks the files that seem to hold definitions, and that cannot be read or have a mistake.
	broken map[string]bool
	// unread lists the other files that cannot be read, and that may matter.
	unread []string
	// crdFiles is as in Found.
	crdFiles []string
	gates    flux.Gates
	// complete marks, by kind and name, the definitions that say where their chart or their files are.
	complete map[string]bool
	// closures holds, for each folder with a kustomization file, the files that it reads.
	closures map[string][]string
	// faulty marks those of the folders whose kustomization files have a mistake.
	faulty  map[string]bool
	entries []*entry
}

// scan skips charts, whose templates are not YAML, and hidden folders, unless they lead to the path.
func scan(ctx context.Context, w *checkout.Workspace, path string) (*index, error) {
	x := &index{
		workspace: w, objects: map[string][]checkout.Object{}, broken: map[string]bool{}, complete: map[string]bool{},
		closures: map[string][]string{}, faulty: map[string]bool{}, named: flux.ByName{},
	}
	var charts []string
	visit := func(file string, isFolder bool) error {
		name := filepath.Base(file)
		switch {
		case !isFolder:
			if checkout.IsYAML(file) || filepath.Ext(file) == ".json" || file == path {
				x.read(file, file == path)
			}
		case (strings.HasPrefix(name, ".") || name == "node_modules" || checkout.IsFile(filepath.Join(file, ".git"))) && !checkout.Within(file, path):
			return fs.SkipDir
		case (name == "templates" || name == "charts") && checkout.IsChart(filepath.Dir(file)) && !checkout.Within(file, path):
			return fs.SkipDir
		case checkout.IsChart(file):
			if argocd.MayDefineApplications(ctx, w, file) {
				charts = append(charts, file)
			}
		case checkout.KustomizationIn(file) != "":
			closure := w.Closure(w.Root, file)
			x.closures[file], x.faulty[file] = closure.Files, closure.Mistake != nil
		}
		return nil
	}
	_ = visit(w.Root, true) // it holds the path, so it is not skipped
	if err := checkout.Walk(ctx, w.Root, visit); err != nil {
		return nil, err
	}
	x.judgeUnread()
	x.findEntries(charts)
	return x, nil
}

func (x *index) read(file string, isNamed bool) {
	w := x.workspace
	text := w.Raw(file)
	x.gates.Learn(text)
	if crds.Mentioned(text) && !isInChart(w.Root, file) {
		x.crdFiles = append(x.crdFiles, file)
	}
	if len(text) > 0 && !isNamed && !mayMatter(text) {
		return
	}
	objects, _, err := w.Read(file)
	x.named.Add(objects)
	for _, o := range objects {
		x.complete[o.String()] = x.complete[o.String()] || flux.Defines(o) || argocd.Defines(o)
		x.broken[file] = x.broken[file] || isOfATool(o.Meant()) && len(schema.Check(o.Object)) > 0
	}
	x.objects[file], x.files = objects, append(x.files, file)
	switch {
	case err == nil:
	case isNamed || slices.ContainsFunc(w.Mentions(file), isOfATool):
		x.broken[file] = true
	default:
		x.unread = append(x.unread, file)
	}
}

func isInChart(root, file string) bool {
	for folder := filepath.Dir(file); checkout.Within(root, folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if checkout.IsChart(folder) {
			return true
		}
	}
	return false
}

func isOfATool(kind *schema.Kind) bool { return kind != nil && (kind.IsFlux() || kind.IsArgoCD()) }

// mayMatter holds for the files that can define a release, or something that one refers to.
func mayMatter(text []byte) bool {
	return bytes.Contains(text, []byte("fluxcd.")) || makesSecret.Match(text) || mentionsPodSecurity(text) ||
		len(schema.Mentioned(string(text))) > 0
}

var makesSecret = regexp.MustCompile(`kind"?: *["']?\w*Secret\b`)

// judgeUnread marks as broken a file that a release may get values from, and a link out of the repository that lies among definitions.
func (x *index) judgeUnread() {
	var wanted []string
	hasDefinitions := map[string]bool{}
	for file, objects := range x.objects {
		for _, o := range objects {
			hasDefinitions[filepath.Dir(file)] = hasDefinitions[filepath.Dir(file)] || isOfATool(o.Meant())
			wanted = append(wanted, flux.DataNames(o)...)
		}
	}
	for _, file := range x.unread {
		text := x.workspace.Raw(file)
		isWanted := func(name string) bool {
			return checkout.LineOf(text, `name"?: *["']?`+regexp.QuoteMeta(name)+`([^\w.-]|$)`) > 0
		}
		// Tools link their hidden settings to other places.
		isAmongDefinitions := hasDefinitions[filepath.Dir(file)] && !strings.HasPrefix(filepath.Base(file), ".")
		x.broken[file] = slices.ContainsFunc(wanted, isWanted) || len(text) == 0 && isAmongDefinitions
	}
}

// unapplied gives a function that finds an object among the files: the nearest, if only one is.
// The ConfigMaps and Secrets in the folders of other entry points belong to other clusters.
func (x *index) unapplied(from *entry) func(name string, matches func(checkout.Object) bool, near string, isSource bool) (checkout.Object, bool) {
	return func(name string, matches func(checkout.Object) bool, near string, isSource bool) (nearest checkout.Object, found bool) {
		best := -1
		for _, object := range x.named[name] {
			file := object.File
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

// hides reports whether a definition that failed would have applied something in a path.
func (x *index) hides(r *release.Release, path string) bool {
	w, d := x.workspace, r.Definition
	if _, isElsewhere := errors.AsType[*checkout.Absent](r.Problem); r.Problem == nil || isElsewhere || r.IsUntested() {
		return false
	}
	var written []string
	switch {
	case checkout.IsKustomizationFile(d.File) && d.GetKind() == "":
		written = []string{w.Show(filepath.Dir(d.File))}
	case x.broken[d.File]:
		written = x.pathsIn(d.File)
	default:
		written = []string{d.Text("spec", "path"), d.Text("spec", "source", "path")}
	}
	return slices.ContainsFunc(written, func(name string) bool {
		folder := filepath.Join(w.Root, name)
		if files, isKustomization := x.closures[folder]; isKustomization && name != "" {
			return slices.ContainsFunc(files, func(file string) bool { return checkout.Within(path, file) })
		}
		return name != "" && (checkout.Within(folder, path) || checkout.Within(path, folder))
	})
}

// pathsIn lists the folders that a broken file seems to name.
func (x *index) pathsIn(file string) []string {
	return slices.DeleteFunc(x.workspace.PathsIn(file, x.workspace.Root), func(name string) bool {
		return !strings.Contains(name, "/") && checkout.LineOf(x.workspace.Raw(file), `(?i)pa?t?h\w*"?: *["']?`+regexp.QuoteMeta(name)) == 0
	})
}
