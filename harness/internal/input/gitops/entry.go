package gitops

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

type entryKind int

const (
	kustomizeEntry entryKind = iota
	filesEntry
	chartEntry
)

// entry is a place from which someone may start a cluster: a kustomization that no other includes, the loose files of a folder,
// or a chart of Applications. Only following the others shows whether one of them applies it.
type entry struct {
	kind   entryKind
	folder string
	// files are its kustomization file, its loose files with definitions, or its Chart.yaml. beside are the other loose files.
	files, beside []string
	// reads lists the files that applying it by hand reads, and targets the patterns of the folders that its definitions name.
	reads, targets []string
	isFlux         bool
	// standsAlone marks one with a Flux Kustomization that is complete as it is, and bootstraps one that has its source too.
	standsAlone, bootstraps bool
}

// home is the folder of the entry's cluster. flux bootstrap writes into a folder below it.
func (e *entry) home() string {
	if filepath.Base(e.folder) == "flux-system" {
		return filepath.Dir(e.folder)
	}
	return e.folder
}

func (x *index) findEntries(charts []string) {
	included := map[string]bool{}
	for _, files := range x.closures {
		for _, file := range files[1:] {
			included[file] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(x.closures)) {
		files := x.closures[folder]
		// One with a mistake may have been meant to read any file below it.
		matters := slices.ContainsFunc(files, x.defines) ||
			x.faulty[folder] && slices.ContainsFunc(x.files, func(file string) bool { return checkout.Within(folder, file) && x.workspace.MayDefine(file) })
		if matters && !included[files[0]] && !isComponent.Match(x.workspace.Raw(files[0])) {
			x.entries = append(x.entries, x.describe(&entry{kind: kustomizeEntry, folder: folder, files: files[:1], reads: files}))
		}
	}
	loose := map[string][]string{}
	for _, file := range x.files {
		if !included[file] && !x.isTemplate(file) {
			loose[filepath.Dir(file)] = append(loose[filepath.Dir(file)], file)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(loose)) {
		if e := x.looseEntry(loose[folder]); len(e.files) > 0 {
			x.entries = append(x.entries, e)
		}
	}
	for _, folder := range charts {
		file := filepath.Join(folder, "Chart.yaml")
		// Its templates may name any folder.
		x.entries = append(x.entries, &entry{kind: chartEntry, folder: folder, files: []string{file}, reads: []string{file}})
	}
	x.order()
}

// isTemplate holds for another tool's template. If a definition applies it, its mistakes are named all the same.
func (x *index) isTemplate(file string) bool {
	return x.broken[file] && len(x.objects[file]) == 0 && isForeignTemplate(x.workspace.Show(file), x.workspace.Raw(file))
}

var isComponent = regexp.MustCompile(`(?m)^kind: *["']?Component\b`)

func (x *index) defines(file string) bool {
	return x.broken[file] || slices.ContainsFunc(x.objects[file], func(o checkout.Object) bool {
		return x.isDefinition(o) || flux.IsKustomization(o) && o.Text("spec", "path") != ""
	})
}

// isDefinition holds too for one that names no chart or source, unless there is one that it could be a patch of.
func (x *index) isDefinition(o checkout.Object) bool {
	if flux.Defines(o) || argocd.Defines(o) {
		return true
	}
	kind := o.Meant()
	return kind != nil && kind.LeadsToReleases() && !x.complete[o.String()]
}

func (x *index) looseEntry(files []string) *entry {
	e := &entry{kind: filesEntry, folder: filepath.Dir(files[0]), reads: files}
	for _, file := range files {
		if x.broken[file] || slices.ContainsFunc(x.objects[file], x.isDefinition) {
			e.files = append(e.files, file)
		} else if !slices.ContainsFunc(x.objects[file], isFluxDefinition) {
			e.beside = append(e.beside, file)
		}
	}
	return x.describe(e)
}

func isFluxDefinition(o checkout.Object) bool {
	return flux.IsKustomization(o) || o.GetKind() == "HelmRelease"
}

// variable matches what Flux or an ApplicationSet fills in.
var variable = regexp.MustCompile(`\$\{[^}]*\}|\{\{.*?\}\}`)

func (x *index) describe(e *entry) *entry {
	var sources, wanted []string
	for _, file := range e.reads {
		if x.broken[file] {
			e.isFlux = e.isFlux || slices.ContainsFunc(x.workspace.Mentions(file), (*schema.Kind).IsFlux)
			e.targets = append(e.targets, lists.Map(x.pathsIn(file), path.Clean)...)
		}
		for _, o := range x.objects[file] {
			e.isFlux = e.isFlux || isFluxDefinition(o) || flux.Defines(o)
			if strings.HasSuffix(o.GetKind(), "Repository") {
				sources = append(sources, o.GetName())
			}
			if name := o.Text("spec", "sourceRef", "name"); flux.IsKustomization(o) && name != "" {
				wanted = append(wanted, name)
				e.standsAlone = e.standsAlone || o.GetNamespace() != "" || e.kind == kustomizeEntry
			}
			if !flux.IsKustomization(o) && !argocd.Defines(o) && o.GetKind() != "ArtifactGenerator" {
				continue
			}
			checkout.Strings(o.Object["spec"], func(key, text string) {
				if key == "from" {
					_, text, _ = strings.Cut(text, "/")
				}
				if key == "path" || key == "from" {
					e.targets = append(e.targets, strings.TrimPrefix(path.Clean("/"+variable.ReplaceAllString(text, "*")), "/"))
				}
			})
		}
	}
	e.bootstraps = slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(sources, name) })
	slices.Sort(e.targets)
	e.targets = slices.Compact(e.targets)
	return e
}

// points reports whether one of an entry's definitions seems to apply another entry. A path may be from any folder, as an artifact's is.
func (x *index) points(from, to *entry) bool {
	if from == to || len(from.targets) == 0 {
		return false
	}
	name := "/" + filepath.ToSlash(x.workspace.Show(to.folder)) + "/"
	return slices.ContainsFunc(from.targets, func(target string) bool {
		if !strings.Contains(target, "*") {
			return target == "" || strings.Contains(name, "/"+target+"/")
		}
		return doublestar.MatchUnvalidated("/**/"+target+"/**", name)
	})
}

// order puts first the entries that are likely to apply others, so that few are followed in vain.
func (x *index) order() {
	rank := map[*entry]int{}
	for _, e := range x.entries {
		pointedAt := slices.ContainsFunc(x.entries, func(other *entry) bool { return x.points(other, e) && !x.points(e, other) })
		for _, isLater := range []bool{pointedAt, len(e.targets) == 0 && e.kind != chartEntry, !e.bootstraps, e.isFlux && !e.standsAlone} {
			if rank[e] *= 2; isLater {
				rank[e]++
			}
		}
	}
	slices.SortStableFunc(x.entries, func(a, b *entry) int {
		return cmp.Or(rank[a]-rank[b], strings.Count(a.folder, string(filepath.Separator))-strings.Count(b.folder, string(filepath.Separator)))
	})
}

func (e *entry) touches(path string) bool {
	return slices.ContainsFunc(e.reads, func(file string) bool { return checkout.Within(path, file) })
}

// leadingTo lists the entries that read something in a path, and those that seem to apply them, however indirectly.
func (x *index) leadingTo(path string) []*entry {
	leads, queue := map[*entry]bool{}, []*entry{}
	if checkout.IsChart(path) {
		queue = append(queue, &entry{folder: path})
	}
	// A kustomization that another includes is no entry, and a definition may apply it all the same.
	for folder, files := range x.closures {
		if (&entry{reads: files}).touches(path) {
			queue = append(queue, &entry{folder: folder})
		}
	}
	for _, e := range x.entries {
		if e.touches(path) {
			leads[e], queue = true, append(queue, e)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, e := range x.entries {
			if !leads[e] && x.points(e, queue[i]) {
				leads[e], queue = true, append(queue, e)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(x.entries), func(e *entry) bool { return !leads[e] })
}

// within makes entries of what is in a path, whatever else includes it.
func (x *index) within(path string) []*entry {
	for folder, files := range x.closures {
		if folder == path || files[0] == path {
			return []*entry{x.describe(&entry{kind: kustomizeEntry, folder: folder, files: files[:1], reads: files})}
		}
	}
	if _, isFile := x.objects[path]; isFile {
		return []*entry{x.describe(&entry{kind: filesEntry, folder: filepath.Dir(path), files: []string{path}, reads: []string{path}})}
	}
	return slices.DeleteFunc(slices.Clone(x.entries), func(e *entry) bool { return !checkout.Within(path, e.folder) })
}
