package render

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// steady is the output of the templates that render alike in every step and on every engine. Most do, and need not run again.
//
// It comes from two renderings that differ in the Helm, the revision, the chart's version and chance.
// A template is steady if its outputs differ only in the version, and it ran nothing that calls lookup, draws, or names the revision.
// One that asked for the served APIs is steady only where those are the built-in ones.
type steady struct {
	// files has the steady outputs for each of the two versions.
	files map[string]map[string]string
	crds  map[string]string
	// needed lists the other templates and the files that they include, and neededForAPIs the same for those that ask for the APIs.
	needed, neededForAPIs map[string]bool
}

// findSteady is nil unless both renderings succeed, and no template leaves anything for another to read. Its error is one that Halts.
func (r Renderer) findSteady() (*steady, error) {
	known := r.actions()
	raised, _ := r.Chart.Raised()
	if raised == nil || known.readHelmVersion {
		return nil, nil
	}
	r.Cluster.Objects, r.Cluster.APIVersions = nil, nil
	r.Revision, r.Helm4 = 1, false
	other := r
	other.Chart, other.Revision, other.Helm4 = raised, 2, true

	var a, b *output
	var both sync.WaitGroup
	both.Go(func() { a = r.execute(traced(r.Cluster.Cache.instrumented), chance{}) })
	both.Go(func() { b = other.execute(traced(r.Cluster.Cache.instrumented), chance{}.opposite()) })
	both.Wait()
	for _, out := range []*output{a, b} {
		if chart.Halts(out.err) {
			return nil, out.err
		}
	}
	if !a.isIndependent() || !b.isIndependent() || len(a.files) != len(b.files) || !maps.Equal(a.crds, b.crds) {
		return nil, nil
	}

	s := &steady{
		crds: a.crds, needed: map[string]bool{}, neededForAPIs: map[string]bool{},
		files: map[string]map[string]string{r.Chart.Version: {}, raised.Version: {}},
	}
	for name, text := range a.files {
		first, second := a.trace().of(name), b.trace().of(name)
		later, inBoth := b.files[name]
		isSteady := inBoth && !first.varies && !second.varies && !known.defines[name] &&
			strings.ReplaceAll(later, raised.Version, r.Chart.Version) == text
		if isSteady {
			s.files[r.Chart.Version][name], s.files[raised.Version][name] = text, later
		}
		for _, file := range slices.Concat([]string{name}, first.included, second.included) {
			s.needed[file] = s.needed[file] || !isSteady
			s.neededForAPIs[file] = s.neededForAPIs[file] || first.asksAPIs || second.asksAPIs
		}
	}
	return s, nil
}

func (out *output) trace() *trace { return &out.lookups.probe.trace }

func (out *output) isIndependent() bool {
	return out.err == nil && !out.changedValues && !out.trace().changedScope
}

// complete runs the templates that are not steady. It is nil where only a whole rendering will do, as after an error of a template.
func (s *steady) complete(r Renderer, luck chance) *output {
	if s == nil || s.files[r.Chart.Version] == nil {
		return nil
	}
	out := r.execute(traced(func(name string, text []byte) ([]byte, bool) {
		if s.needed[name] || isPartial(name) || s.neededForAPIs[name] && len(r.Cluster.APIVersions) > 0 {
			return r.Cluster.Cache.instrumented(name, text)
		}
		return nil, false
	}), luck)
	if chart.Halts(out.err) {
		return out
	}
	if !out.isIndependent() {
		return nil
	}
	files := maps.Clone(s.files[r.Chart.Version])
	maps.Copy(files, out.files)
	out.files, out.crds = files, s.crds
	return out
}

// traced has each template tell the trace when it starts and ends.
func traced(first templateEdit) templateEdit {
	return func(name string, text []byte) ([]byte, bool) {
		text, keep := first(name, text)
		if !keep || isPartial(name) {
			return text, keep
		}
		mark := func(event string) []byte { return []byte("{{" + method(event, name) + " $}}") }
		return bytes.Join([][]byte{mark("Enter"), text, mark("Leave")}, nil), true
	}
}

// trace is what the templates of a traced rendering did.
type trace struct {
	// running has the template that Helm executes, and then the files that it is including.
	running []string
	// scope is the first one's as it began.
	scope map[string]any
	done  map[string]*activity
	// changedScope marks a template that set a key in its scope, which the chart's other templates share.
	changedScope bool
}

// activity is what one template did, with all that it called.
type activity struct {
	looksUp, asksAPIs bool
	// varies marks one that looked up, drew, or may have read the revision.
	varies   bool
	included []string
}

func (t *trace) of(template string) *activity {
	if t.done == nil {
		t.done = map[string]*activity{}
	}
	if t.done[template] == nil {
		t.done[template] = new(activity)
	}
	return t.done[template]
}

// current is a spare one in a rendering that is not traced.
func (t *trace) current() *activity {
	if len(t.running) == 0 {
		return t.of("")
	}
	return t.of(t.running[0])
}

func (t *trace) vary() { t.current().varies = true }

func (t *trace) read(reads string) {
	if strings.Contains(reads, readsRevision) {
		t.vary()
	}
	if strings.Contains(reads, readsAPIs) {
		t.current().asksAPIs = true
	}
}

func (f functions) Enter(scope any) string {
	t := &f.probe.trace
	if len(t.running) == 0 {
		t.scope = identities(scope)
	} else {
		t.current().included = append(t.current().included, f.probe.place)
	}
	t.running = append(t.running, f.probe.place)
	return ""
}

func (f functions) Leave(scope any) string {
	t := &f.probe.trace
	if t.running = t.running[:len(t.running)-1]; len(t.running) == 0 && !reflect.DeepEqual(t.scope, identities(scope)) {
		t.changedScope = true
	}
	return ""
}

// identities has a scope's entries, with each map's address in its place. Helm 4's .Chart is a map that nothing else checks, so it is copied.
func identities(scope any) map[string]any {
	found := map[string]any{}
	entries := reflect.ValueOf(scope)
	if entries.Kind() != reflect.Map {
		return nil
	}
	for key, value := range entries.Seq2() {
		name, entry := key.String(), value.Interface()
		if fields, isMap := entry.(map[string]any); isMap && name == "Chart" {
			entry = maps.Clone(fields)
		} else if value.Elem().Kind() == reflect.Map {
			entry = value.Elem().UnsafePointer()
		}
		found[name] = entry
	}
	return found
}
