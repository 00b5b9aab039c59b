package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Draw does what helm template does, but that lookup finds the cluster's Objects. It checks no schema, and adjusts nothing.
// Draws of different numbers never share a rendering, so that what is random differs between them.
func (r Renderer) Draw(number int) (manifest.Manifest, error) {
	out := r.output(number)
	if out.err != nil {
		return nil, out.err
	}
	objects, err := out.objects()
	return slices.Clone(objects), err
}

// AllCRDs lists the objects of the crds/ folders, which are not templates. It leaves out what does not parse: Draw reports that.
func (r Renderer) AllCRDs() (all manifest.Manifest) {
	m, err := r.mergedHelm3()
	if err != nil {
		return nil
	}
	for _, crd := range m.chart.CRDObjects() {
		objects, _ := r.Cluster.Cache.objects(renderedFile{crd.Filename, m.crds[crd.Filename], true})
		all = append(all, objects...)
	}
	return all
}

// InstalledCRDs lists those of AllCRDs that the engine would install. Render reports a mistake in its settings.
func (r Renderer) InstalledCRDs() manifest.Manifest {
	installed, _ := r.adjusted(r.AllCRDs())
	return installed
}

// output is what the templates gave in one rendering.
type output struct {
	// files holds the output of each template, and crds the text of each file in a crds/ folder.
	files, crds map[string]string
	err         error
	lookups     *lookups
	// changedValues marks a rendering in which a template set or removed a key of .Values or .Release.
	changedValues bool
	objects       func() (manifest.Manifest, error)
}

// templateEdit changes a template's text before it is parsed, or leaves the template out.
type templateEdit func(name string, text []byte) (edited []byte, keep bool)

func unedited(_ string, text []byte) ([]byte, bool) { return text, true }

func (r Renderer) execute(edit templateEdit, luck chance) *output {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	execute := r.executeHelm3
	if r.Helm4 {
		execute = r.executeHelm4
	}
	out := &output{lookups: r.Cluster.lookups(luck)}
	err := out.lookups.probe.watch(r.Cluster.Interrupt, func() error { return execute(edit, out) })
	if chart.Halts(err) {
		return &output{err: err, lookups: r.Cluster.lookups(luck)}
	}
	out.err = err
	out.objects = sync.OnceValues(func() (manifest.Manifest, error) { return out.parse(r.Cluster.Cache, r.Helm4) })
	return out
}

// executeWhole runs every template. Where they fail, Helm has the last word on the chart's own text, so that an error is exactly Helm's.
func (r Renderer) executeWhole(luck chance) *output {
	out := r.execute(r.Cluster.Cache.instrumented, luck)
	if out.err == nil || chart.Halts(out.err) {
		return out
	}
	if out.lookups.probe.chance.used {
		// Helm's would not repeat if chance has a part in it.
		if other := r.execute(r.Cluster.Cache.instrumented, luck.opposite()); other.err == nil || other.err.Error() != out.err.Error() {
			out.err = withoutMethods(out.err)
			return out
		}
	}
	return r.execute(unedited, luck)
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func (out *output) parse(cache *Cache, helm4 bool) (manifest.Manifest, error) {
	files := maps.Clone(out.files)
	maps.Copy(files, out.crds)
	if err := checkOutput(files); err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return strings.HasSuffix(name, "NOTES.txt") || isPartial(name) || strings.TrimSpace(files[name]) == ""
	})
	parsed, errs := make([]manifest.Manifest, len(names)), make([]error, len(names))
	var each sync.WaitGroup
	for i, name := range names {
		_, fromCRDs := out.crds[name]
		file := renderedFile{name, files[name], fromCRDs}
		each.Go(func() {
			if !fromCRDs {
				file.text = cache.asHelmSplits(file.text, helm4)
			}
			parsed[i], errs[i] = cache.objects(file)
		})
	}
	if each.Wait(); cmp.Or(errs...) != nil {
		return nil, chart.WithoutInput(cmp.Or(errs...))
	}
	all, asked := slices.Concat(parsed...), out.lookups.names()
	for i := range all {
		all[i].LookedUp = asked[all[i].Ref]
	}
	return all, checkCount(len(all))
}

type renderedFile struct {
	name, text string
	fromCRDs   bool
}

func (f renderedFile) parse() (manifest.Manifest, error) {
	objects, err := manifest.ParseFile(f.text, f.name)
	for i := range objects {
		objects[i].FromCRDs = f.fromCRDs
	}
	return objects, err
}
