package chart

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// steady is the output of the templates that render alike in every step and on every engine. Most do, and need not run again.
//
// It comes from two renderings that differ in all that steps and engines differ in: the Helm, the revision, the served APIs,
// the chart's version, the time and chance. A template is steady if it calls no lookup, and its outputs differ only in the version.
// Two renderings cannot cover every revision or set of APIs, so a template whose own text asks for the revision, or for several APIs, is never steady.
type steady struct {
	// files has the steady outputs for each of the two versions.
	files map[string]map[string]string
	crds  map[string]string
	// needed lists the other templates, and the files that they include.
	needed map[string]bool
}

// findSteady is nil unless both renderings succeed, and no template leaves anything for another to read.
func (r Release) findSteady(cluster Capabilities) *steady {
	known := cluster.Cache.actionsOf(r)
	raised, err := r.Chart.Raised()
	if err != nil || known.readHelmVersion {
		return nil
	}
	cluster.Objects, cluster.APIVersions = nil, nil
	r.Revision, r.Helm4 = 1, false
	other, otherCluster := r, cluster
	other.Chart, other.Revision, other.Helm4, otherCluster.APIVersions = raised, 2, true, known.apiVersions

	var a, b *output
	var both sync.WaitGroup
	both.Go(func() { a = r.execute(cluster, traced(cluster.Cache.nextEdit())) })
	both.Go(func() { b = other.execute(otherCluster, traced(cluster.Cache.nextEdit())) })
	if both.Wait(); !a.isIndependent() || !b.isIndependent() || len(a.files) != len(b.files) || !maps.Equal(a.crds, b.crds) {
		return nil
	}

	s := &steady{crds: a.crds, needed: map[string]bool{}, files: map[string]map[string]string{r.Chart.Version: {}, raised.Version: {}}}
	for name, text := range a.files {
		asks := a.lookups.trace.asked[name] || b.lookups.trace.asked[name]
		if later, both := b.files[name]; both && !asks && !known.unsteady[name] && strings.ReplaceAll(later, raised.Version, r.Chart.Version) == text {
			s.files[r.Chart.Version][name], s.files[raised.Version][name] = text, later
			continue
		}
		for _, file := range slices.Concat([]string{name}, a.lookups.trace.included[name], b.lookups.trace.included[name]) {
			s.needed[file] = true
		}
	}
	return s
}

func (out *output) isIndependent() bool {
	return out.err == nil && !out.changedValues && !out.lookups.trace.changedScope
}

// complete runs the templates that are not steady. It is nil where only a whole rendering will do, and an error is one such case.
func (s *steady) complete(r Release, cluster Capabilities) *output {
	if s == nil || s.files[r.Chart.Version] == nil {
		return nil
	}
	named := r.NamedAPIVersions(cluster)
	if slices.ContainsFunc(cluster.APIVersions, func(api string) bool { return !slices.Contains(named, GroupVersion(api)) }) {
		return nil
	}
	edit := cluster.Cache.nextEdit()
	out := r.execute(cluster, func(name string, text []byte) ([]byte, bool) {
		if !s.needed[name] && !isPartial(name) {
			return nil, false
		}
		return edit(name, text)
	})
	if out.err != nil || out.changedValues {
		return nil
	}
	maps.Copy(out.files, s.files[r.Chart.Version])
	out.crds = s.crds
	return out
}

// A traced template calls lookup with one of these as the kind when it starts and ends, since Helm has no other way to call us.
const (
	enterKind = "seatrial.enter"
	leaveKind = "seatrial.leave"
)

// traced has each template tell a trace its name, and the size of its scope.
func traced(first templateEdit) templateEdit {
	return func(name string, text []byte) ([]byte, bool) {
		if text, _ = first(name, text); isPartial(name) {
			return text, true
		}
		mark := func(kind string) []byte {
			return fmt.Appendf(nil, `{{if lookup "" %q (print (len $)) %q}}{{end}}`, kind, name)
		}
		return bytes.Join([][]byte{mark(enterKind), text, mark(leaveKind)}, nil), true
	}
}

// trace is what the templates of a traced rendering did.
type trace struct {
	// running has the template that Helm executes, and then the files that it is including.
	running []query
	// asked and included are by template.
	asked    map[string]bool
	included map[string][]string
	// changedScope marks a template that set a key in its scope, which the chart's other templates share.
	changedScope bool
}

// note takes every call of lookup, and reports whether it was one of the trace's own.
func (t *trace) note(q query) (own bool) {
	switch {
	case q.kind == enterKind:
		if len(t.running) > 0 {
			t.included[t.running[0].name] = append(t.included[t.running[0].name], q.name)
		}
		t.running = append(t.running, q)
	case q.kind == leaveKind:
		last := len(t.running) - 1
		t.changedScope, t.running = t.changedScope || t.running[last].namespace != q.namespace, t.running[:last]
	case len(t.running) > 0:
		t.asked[t.running[0].name] = true
	}
	return q.kind == enterKind || q.kind == leaveKind
}
