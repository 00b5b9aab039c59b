package render

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// output is what the templates gave in one rendering.
type output struct {
	files   []*renderedFile
	err     error
	answers answers
	// runs are the interpreter's, in their order. Only the last can have failed.
	runs []*fileRun
	// isComplete marks one for which the interpreter has run every file.
	isComplete bool
	digest     uint64
	objects    func() (manifest.Manifest, error)
}

func (r Renderer) render(luck chance) *output {
	m, err := r.merged()
	if err != nil {
		return &output{err: err, objects: func() (manifest.Manifest, error) { return nil, err }}
	}
	out := r.interpret(m, m.program(), luck)
	if out.err == nil && !out.isComplete {
		r.askHelm(out, luck)
	}
	for _, file := range slices.Concat(out.files, m.crds) {
		out.digest += file.digest
	}
	cache, helm4 := r.Cluster.Cache, r.Helm4
	out.objects = sync.OnceValues(func() (manifest.Manifest, error) { return out.parse(m.crds, cache, helm4) })
	return out
}

func (out *output) texts() map[string]string {
	texts := map[string]string{}
	for _, file := range out.files {
		texts[file.name] = file.text
	}
	return texts
}

func (out *output) parse(crds []*renderedFile, cache *Cache, helm4 bool) (manifest.Manifest, error) {
	if out.err != nil {
		return nil, out.err
	}
	files := slices.Concat(out.files, crds)
	if err := checkOutput(files); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file *renderedFile) bool { return file.holdsNoObjects })
	slices.SortFunc(files, func(a, b *renderedFile) int { return strings.Compare(a.name, b.name) })
	parsed, errs := make([]manifest.Manifest, len(files)), make([]error, len(files))
	var each sync.WaitGroup
	for i, file := range files {
		if known := file.parsedBy(helm4).Load(); known != nil {
			parsed[i] = *known
			continue
		}
		each.Go(func() { parsed[i], errs[i] = file.objects(cache, helm4) })
	}
	if each.Wait(); cmp.Or(errs...) != nil {
		return nil, chart.WithoutInput(cmp.Or(errs...))
	}
	all, asked := slices.Concat(parsed...), out.answers.names()
	for i := range all {
		all[i].LookedUp = asked[all[i].Ref]
	}
	return all, checkCount(len(all))
}

// renderedFile is the output of a template, or a file of a crds/ folder. Renderings share it.
type renderedFile struct {
	objectsKey
	holdsNoObjects bool
	// kinds is about the number of its objects.
	kinds  int
	digest uint64
	// packed is about the room that it takes in Helm's record.
	packed func() int
	// parsed is for Helm 3 and for Helm 4.
	parsed [2]atomic.Pointer[manifest.Manifest]
}

type objectsKey struct {
	namedText
	fromCRDs bool
}

var digestSeed = maphash.MakeSeed()

func newRenderedFile(name, text string) *renderedFile {
	file := &renderedFile{objectsKey: objectsKey{namedText: namedText{name, text}}, kinds: strings.Count(text, "\nkind:")}
	file.packed = sync.OnceValue(func() int {
		size, _ := roughly.size(text) // any text can be encoded
		return size
	})
	if file.holdsNoObjects = strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == ""; !file.holdsNoObjects {
		file.digest = maphash.Comparable(digestSeed, file.namedText)
	}
	return file
}

// textOf shares a chart's bytes, which nobody changes. Each choice of subcharts would otherwise hold megabytes of its own.
func textOf(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func newCRDFile(name string, text []byte) *renderedFile {
	file := newRenderedFile(name, textOf(text))
	file.fromCRDs = true
	return file
}

func (f *renderedFile) parsedBy(helm4 bool) *atomic.Pointer[manifest.Manifest] {
	if helm4 && !f.fromCRDs {
		return &f.parsed[1]
	}
	return &f.parsed[0]
}

// objects are shared with every file of the same name and text.
func (f *renderedFile) objects(cache *Cache, helm4 bool) (manifest.Manifest, error) {
	if known := f.parsedBy(helm4).Load(); known != nil {
		return *known, nil
	}
	key := f.objectsKey
	if !f.fromCRDs {
		key.text = asHelmSplits(f.text, helm4)
	}
	const large = 64 << 10
	kept := cache.parsed
	if f.fromCRDs || len(f.text) > large {
		kept = cache.large
	}
	objects, err := kept.Get(key, key.parse)
	if err == nil {
		f.parsedBy(helm4).Store(&objects)
	}
	return objects, err
}

func (k objectsKey) parse() (manifest.Manifest, error) {
	objects, err := manifest.ParseFile(k.text, k.name)
	for i := range objects {
		objects[i].FromCRDs = k.fromCRDs
	}
	return objects, err
}
