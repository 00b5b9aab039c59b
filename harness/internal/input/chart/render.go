package chart

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Render does what helm template does, but that lookup finds the cluster's Objects. The schema is the engine's to check.
func (r Release) Render(cluster Capabilities) (manifest.Manifest, error) { return r.Draw(cluster, 0) }

// Draw is Render. Draws of different numbers never share a rendering, so that what is random differs between them.
func (r Release) Draw(cluster Capabilities, number int) (manifest.Manifest, error) {
	out := cluster.Cache.output(r, cluster, number)
	if out.err != nil {
		return nil, out.err
	}
	objects, err := out.objects()
	return slices.Clone(objects), err
}

// CRDs lists the objects of the crds/ folders, which are not templates. It leaves out what does not parse: Render reports that.
func (r Release) CRDs(cluster Capabilities) (all manifest.Manifest) {
	m, err := cluster.Cache.mergedHelm3(r)
	if err != nil {
		return nil
	}
	for _, crd := range m.chart.CRDObjects() {
		objects, _ := cluster.Cache.objects(renderedFile{crd.Filename, m.crds[crd.Filename], true})
		all = append(all, objects...)
	}
	return all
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

func (r Release) execute(cluster Capabilities, edit templateEdit, luck chance) *output {
	execute := r.executeHelm3
	if r.Helm4 {
		execute = r.executeHelm4
	}
	cluster.Cache = cluster.Cache.orNew()
	out := &output{lookups: cluster.lookups(luck)}
	err := out.lookups.probe.watch(cluster.Interrupt, func() error { return execute(cluster, edit, out) })
	if Halts(err) {
		return &output{err: err, lookups: cluster.lookups(luck)}
	}
	out.err = err
	out.objects = sync.OnceValues(func() (manifest.Manifest, error) { return out.parse(cluster.Cache, r.Helm4) })
	return out
}

// executeWhole runs every template. Where they fail, Helm has the last word on the chart's own text, so that an error is exactly Helm's.
func (r Release) executeWhole(cluster Capabilities, luck chance) *output {
	out := r.execute(cluster, cluster.Cache.instrumented, luck)
	if out.err == nil || Halts(out.err) {
		return out
	}
	if out.lookups.probe.chance.used {
		// Helm's would not repeat if chance has a part in it.
		if other := r.execute(cluster, cluster.Cache.instrumented, luck.opposite()); other.err == nil || other.err.Error() != out.err.Error() {
			out.err = withoutMethods(out.err)
			return out
		}
	}
	return r.execute(cluster, unedited, luck)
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
		if !fromCRDs {
			file.text = asHelmSplits(file.text, helm4)
		}
		each.Go(func() { parsed[i], errs[i] = cache.objects(file) })
	}
	if each.Wait(); cmp.Or(errs...) != nil {
		return nil, withoutInput(cmp.Or(errs...))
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
	for i, object := range objects {
		if objects[i].FromCRDs = f.fromCRDs; f.fromCRDs {
			objects[i].Digest = object.Fields.Digest()
		}
	}
	return objects, err
}

// Prerender renders the chart, and renders it again under other conditions to mark what they change.
func (r Release) Prerender(cluster Capabilities) (manifest.Manifest, error) {
	if cluster.Cache == nil {
		cluster.Cache = &Cache{rendersWhole: true}
	}
	objects, err := r.Render(cluster)
	if err != nil {
		return nil, err
	}
	again, err := r.Draw(cluster, 1)
	if err != nil {
		return nil, err
	}
	r.Revision++
	// A chart may refuse to render an upgrade without lookup; then nothing is known of its next revision.
	next, err := r.Render(cluster)
	if Halts(err) {
		return nil, err
	}
	return markRandom(objects, again, next), nil
}
