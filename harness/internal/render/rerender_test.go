package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chartutil"
	engine3 "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	engine4 "helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// helmsOwn loads, merges and renders a release from the start, with the SDK alone.
func helmsOwn(r Renderer) (map[string]string, error) {
	client := r.Cluster.lookups(chance{})
	if r.Helm4 {
		loaded, err := loader4.LoadArchive(bytes.NewReader(r.Chart.Archive()))
		if err != nil {
			return nil, err
		}
		given, _ := helm4{}.read(r.Values)
		if err := chartutil4.ProcessDependencies(loaded, given); err != nil {
			return nil, err
		}
		capabilities, _ := capabilitiesHelm4(r.Cluster)
		options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, IsInstall: r.Revision == 1, IsUpgrade: r.Revision > 1}
		scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, given, options, capabilities.(*common.Capabilities), true)
		if err != nil {
			return nil, err
		}
		return engine4.RenderWithClientProvider(loaded, scope, client)
	}
	loaded, err := r.Chart.Parse()
	if err != nil {
		return nil, err
	}
	given, _ := r.Values.Tree()
	if err := chartutil.ProcessDependenciesWithMerge(loaded, given); err != nil {
		return nil, err
	}
	capabilities, _ := capabilitiesHelm3(r.Cluster)
	options := chartutil.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, IsInstall: r.Revision == 1, IsUpgrade: r.Revision > 1}
	scope, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, given, options, capabilities.(*chartutil.Capabilities), true)
	if err != nil {
		return nil, err
	}
	return engine3.RenderWithClientProvider(loaded, scope, client)
}

// drawer makes charts whose templates read and change a few values in every way that the interpreter tells apart.
type drawer struct{ *rand.Rand }

func (d drawer) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d drawer) key() string { return d.oneOf("a", "b", "c") }

func (d drawer) tree(depth int) map[string]any {
	tree := map[string]any{}
	for range d.IntN(4) {
		leaves := []any{nil, true, false, "", "x", "{{ .Values.b }}", 1, 2.5, []any{}, []any{"x", nil, map[string]any{d.key(): d.IntN(2)}}}
		if tree[d.key()] = leaves[d.IntN(len(leaves))]; depth > 0 {
			tree[d.key()] = d.tree(depth - 1)
		}
	}
	return tree
}

func (d drawer) values(more ...string) string {
	tree := d.tree(2)
	for _, key := range more {
		switch d.IntN(4) {
		case 0:
			tree[key] = d.tree(1)
		case 1:
			tree[key] = map[string]any{"on": d.IntN(2) == 0}
		}
	}
	text, _ := json.Marshal(tree)
	return string(text)
}

// fill replaces each K by a key, each M by what is mostly a map, and each V by any value.
func (d drawer) fill(form string, depth int) string {
	var text strings.Builder
	for _, word := range strings.SplitAfter(form, "<") {
		switch hole, rest, _ := strings.Cut(strings.TrimSuffix(word, "<"), ">"); hole {
		case "K":
			text.WriteString(d.key() + rest)
		case "M":
			text.WriteString(d.mapping(depth-1) + rest)
		case "V":
			text.WriteString(d.value(depth-1) + rest)
		case "T":
			text.WriteString(d.template(depth-1) + rest)
		default:
			text.WriteString(strings.TrimSuffix(word, "<"))
		}
	}
	return text.String()
}

func (d drawer) mapping(depth int) string {
	if depth <= 0 {
		return d.fill(d.oneOf(`$.Values`, `$.Values.AsMap`, `$m`, `(default dict (ternary $.Values.<K> nil (kindIs "map" $.Values.<K>)))`), 0)
	}
	return d.fill(d.oneOf(
		`<M>`, `<M>`, `(dict "<K>" <V> "<K>" <M>)`, `(merge dict <M> (deepCopy <M>))`, `(merge (deepCopy <M>) <M>)`, `(pick <M> "<K>")`, `(omit <M> "<K>")`,
		`(coalesce <M> <M> $m)`, `(first (list <M>))`, `(default dict $.Values.global)`, `(or $.Subcharts.child $).Values`,
	), depth)
}

func (d drawer) value(depth int) string {
	if depth <= 0 {
		return d.fill(d.oneOf(
			`$.Values.<K>`, `$.Values.<K>`, `$v`, `$m.<K>`, `"x"`, `1`, `$.<K>`, `$.Release.Revision`, `$.Chart.Version`, `$.Template.Name`,
			`($.Capabilities.APIVersions.Has "<K>.example/v1")`, `$.Capabilities.KubeVersion.GitVersion`, `(lookup "v1" "Secret" "ns" "<K>")`,
		), 0)
	}
	return d.fill(d.oneOf(
		`<V>`, `<M>`, `(<M>).<K>`, `(index <M> "<K>")`, `(get <M> "<K>")`, `(hasKey <M> "<K>")`, `(dig "<K>" 0 (dict "a" <V>))`, `(len <M>)`,
		`(pluck "<K>" <M> <M>)`, `(<V> | default <V>)`, `(empty <V>)`, `(not <V>)`, `(and <V> <V>)`, `(or <V> <V>)`, `(list <V> <V>)`,
		`(kindOf <V>)`, `(typeOf <V>)`, `(eq (toString <V>) "x")`, `(keys <M> | sortAlpha)`, `(include "h" <V>)`, `(tpl (toYaml <V>) $)`,
	), depth)
}

func (d drawer) template(depth int) string {
	if depth <= 0 {
		return d.fill(d.oneOf(`{{ <V> }}`, `{{ toJson <V> }}`, `{{ $v = <V> }}`, `{{ $m = <M> }}`, `{{ kindOf . }}`), 3)
	}
	if d.IntN(12) == 0 { // these may fail
		return d.fill(d.oneOf(
			`{{ $.Values.<K>.<K> }}`, `{{ required "give it" <V> }}`, `{{ hasKey <V> "<K>" }}`, `{{ range <V> }}{{ .<K> }}{{ end }}`,
			`{{ eq <V> <V> }}`, `{{ index <V> 2 "<K>" }}`, `{{ dig "<K>" "<K>" 0 $.Values.AsMap }}`, `{{ upper <V> }}`, `{{ $.Chart.<K> }}`,
		), 2)
	}
	if d.IntN(10) == 0 { // these may write, and never make a map hold itself
		return d.fill(d.oneOf(
			`{{ $_ := set <M> "<K>" (toJson <V>) }}`, `{{ $_ := unset <M> "<K>" }}`, `{{ $_ := set $ "<K>" <M> }}`,
			`{{ $_ := merge <M> (deepCopy <M>) }}`, `{{ $_ := mergeOverwrite dict <M> (dict "<K>" (dict "<K>" 1)) }}`,
			`{{ range <M> }}{{ if kindIs "slice" . }}{{ range . }}{{ if kindIs "map" . }}{{ $_ := set . "<K>" 7 }}{{ end }}{{ end }}{{ end }}{{ end }}`,
		), 2)
	}
	return d.fill(d.oneOf(
		`<T>,<T>`, `<T>;<T>`, `{{ if <V> }}<T>{{ else if <V> }}<T>{{ end }}`, `{{ with <V> }}<T>{{ else }}<T>{{ end }}`,
		`{{ range $k, $v := <M> }}{{ $k }}{{ if <V> }}{{ continue }}{{ end }}<T>{{ if <V> }}{{ break }}{{ end }}{{ else }}<T>{{ end }}`,
		`{{ template "h" <V> }}<T>`,
	), depth)
}

func (d drawer) chart() map[string]string {
	files := map[string]string{
		"Chart.yaml":               "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: child, version: 1.0.0, condition: child.on}]}",
		"values.yaml":              d.values("child", "global"),
		"templates/_h.tpl":         `{{ define "h" }}{{ if kindIs "map" . }}{{ .a }}{{ else }}{{ . }}{{ end }}{{ end }}`,
		"charts/child/Chart.yaml":  "{apiVersion: v2, name: child, version: 1.0.0}",
		"charts/child/values.yaml": d.values("global"),
	}
	for _, name := range []string{"templates/a.txt", "templates/b.txt", "templates/c.txt", "charts/child/templates/a.txt"} {
		files[name] = `{{ $v := 0 }}{{ $m := dict }}` + d.template(2)
	}
	return files
}

func TestARenderingFromEarlierRunsEqualsHelmsOwn(t *testing.T) {
	var rendered, failed, spared int
	for seed := range uint64(150) {
		g, d := NewWithT(t), drawer{rand.New(rand.NewPCG(seed, 23))}
		files := d.chart()
		r := firstInstall(load(g, files), `{}`)
		r.Cluster = testCluster.Cached()
		seen := map[*fileRun]bool{}
		for range 20 {
			switch d.IntN(9) {
			case 0:
				r.Revision = 3 - r.Revision
			case 1:
				r.Helm4 = !r.Helm4
			case 2:
				r.Chart, _ = r.Chart.Raised()
			case 3:
				r.Cluster.APIVersions = []string{d.key() + ".example/v1"}
			case 4:
				secret := map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": d.key()}}
				r.Cluster.Objects = []*unstructured.Unstructured{{Object: secret}}
			default:
				r.Values.JSON = []byte(d.values("child", "global"))
			}
			about := fmt.Sprintf("seed %d, Helm 4 %t, values %s, chart %q", seed, r.Helm4, r.Values, files)
			want, wantErr := helmsOwn(r)
			out := r.output(0)
			if wantErr != nil {
				failed++
				g.Expect(out.err).To(HaveOccurred(), about)
				g.Expect(wantErr.Error()).To(HaveSuffix(out.err.Error()), about)
				continue
			}
			rendered++
			g.Expect(out.err).NotTo(HaveOccurred(), about)
			g.Expect(out.isComplete).To(BeTrue(), "Helm had to render it: "+about)
			g.Expect(out.texts()).To(Equal(want), about)
			for _, run := range out.runs {
				if seen[run] {
					spared++
				}
				seen[run] = true
			}
		}
	}
	g := NewWithT(t)
	g.Expect(rendered).To(BeNumerically(">", 1500))
	g.Expect(failed).To(BeNumerically(">", 100))
	g.Expect(spared).To(BeNumerically(">", rendered))
}

func TestOnlyWhatAValueReachesRunsAgain(t *testing.T) {
	g := NewWithT(t)
	r := firstInstall(load(g, map[string]string{
		"values.yaml":      "{web: {open: true, port: 1}, db: {port: 2}}",
		"templates/_h.tpl": `{{ define "port" }}{{ .part.port }}{{ end }}`,
		"templates/a.txt":  `{{ with .Values.web }}{{ include "port" (dict "part" . "top" $) }}{{ end }}`,
		"templates/b.txt":  `{{ toYaml .Values.db }}`,
		"templates/c.txt":  `{{ if not .Values.web.open }}{{ .Values.db.port }}{{ end }}{{ .Chart.Name }}`,
	}), `{}`)
	r.Cluster = testCluster.Cached()
	first := r.output(0).runs
	for values, want := range map[string][]string{
		`{"web": {"port": 3}}`: {"a"}, `{"db": {"port": 3}}`: {"b"}, `{"web": {"open": false}}`: {"c"}, `{"web": {"other": 1}}`: nil,
	} {
		r.Values.JSON, r.Revision, r.Helm4 = []byte(values), 2, true
		var again []string
		for _, run := range r.output(1).runs {
			if !slices.Contains(first, run) {
				again = append(again, strings.TrimSuffix(strings.TrimPrefix(run.file.name, "app/templates/"), ".txt"))
			}
		}
		g.Expect(again).To(Equal(want), values)
	}
}

func TestWhatTheInterpreterDoesNotKnowIsLeftToHelm(t *testing.T) {
	g := NewWithT(t)
	g.Expect(expectAsHelm(g, "a complex number", withAction(`{{ 1i }}`))).To(BeTrue())
	g.Expect(expectAsHelm(g, "an error after one", withAction(`{{ 1i }}{{ fail "no" }}`))).To(BeFalse())
}

func TestATraceHasTheArmsAndTellsAGuardFromAFault(t *testing.T) {
	g := NewWithT(t)
	c := load(g, map[string]string{
		"values.schema.json": `{"properties": {"list": {"type": "array"}}}`,
		"templates/_h.tpl":   "{{ define \"h\" }}\n{{ with .need }}{{ required \"give need.it\" .it }}{{ end }}{{ end }}",
		"templates/a.txt":    "{{ if .Values.a }}\n{{ else if .Values.b }}{{ .Values.none.x }}{{ end }}\n{{ range .Values.list }}{{ end }}{{ include \"h\" .Values }}",
	})
	branches, err := firstInstall(c, `{}`).Branches()
	g.Expect(err).NotTo(HaveOccurred())
	names := map[interpret.Arm]string{}
	for _, branch := range branches {
		name := fmt.Sprint(branch.Keyword, branch.Line)
		names[branch.Arms()[0]], names[branch.Arms()[1]] = name, "!"+name
	}
	g.Expect(slices.Collect(maps.Values(names))).To(HaveLen(8))
	trace := func(values string) (Trace, string) {
		trace := firstInstall(c, values).Trace()
		var taken []string
		for arm := range ArmsOf(trace) {
			taken = append(taken, names[arm])
		}
		return trace, strings.Join(taken, " ")
	}

	sound, taken := trace(`{"a": true, "list": [1, 2]}`)
	g.Expect(sound.Err).NotTo(HaveOccurred())
	g.Expect(taken).To(Equal("if1 range3 !with2"))

	fault, taken := trace(`{"b": true}`)
	g.Expect(taken).To(Equal("!if1 if2"))
	g.Expect(fault.IsGuard()).To(BeFalse())
	g.Expect(fault.Failure.Stack).To(HaveExactElements(HaveField("Line", 2)))

	guard, taken := trace(`{"need": {"other": 1}}`)
	g.Expect(taken).To(Equal("!if1 !if2 !range3 with2"))
	g.Expect(guard.IsGuard()).To(BeTrue())
	g.Expect(guard.Failure.Message).To(Equal("give need.it"))
	g.Expect(guard.Failure.Stack).To(HaveExactElements(HaveField("Line", 3), HaveField("File", "app/templates/_h.tpl")))

	broken, _ := trace(`{"list": {}}`)
	g.Expect(broken.IsGuard()).To(BeTrue())
}
