package render

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"

	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// program is the templates of a layout, with what each has lately given. A file runs again only if something that it read is different.
type program struct {
	*interpret.Program
	// runs is in the order of Files.
	runs []recentRuns

	mu   sync.Mutex
	idle []*workspace
}

type programKey struct {
	origin    string
	templates uint64
}

// program is shared by the layouts of either Helm that have the same templates.
func (c *Cache) program(origin string, templates map[string]string) *program {
	key := programKey{origin: origin}
	for name, text := range templates {
		key.templates += maphash.Comparable(digestSeed, namedText{name, text})
	}
	linked, _ := c.programs.Get(key, func() (*program, error) { return c.link(templates), nil })
	return linked
}

func (c *Cache) link(templates map[string]string) *program {
	names := slices.Collect(maps.Keys(templates))
	files := make([]*interpret.File, len(names))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(names), func(i int) {
		file := namedText{names[i], templates[names[i]]}
		files[i], _ = c.files.Get(file, func() (*interpret.File, error) { return interpret.Parse(file.name, file.text), nil })
	})
	return &program{Program: interpret.Link(files), runs: make([]recentRuns, len(files))}
}

// workspace is a session, and its own copy of some values.
type workspace struct {
	session          *interpret.Session
	values, original map[string]any
}

func (p *program) borrow(values map[string]any) *workspace {
	p.mu.Lock()
	w := &workspace{}
	if len(p.idle) > 0 {
		at := max(0, slices.IndexFunc(p.idle, func(w *workspace) bool { return isOneMap(w.original, values) }))
		w = p.idle[at]
		p.idle = slices.Delete(p.idle, at, at+1)
	}
	p.mu.Unlock()
	if w.session == nil {
		w.session = p.NewSession()
	}
	if !isOneMap(w.original, values) {
		w.values, w.original = withSharedGlobals(recopy(w.values, w.original, values), values), values
		w.session.Forget()
	}
	return w
}

func (p *program) giveBack(w *workspace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// fileRun is the interpreter's result for one file, and what it took from outside the scope.
type fileRun struct {
	*interpret.Result
	file    *renderedFile
	answers answers
	chance  chance
	steps   int
	// helmsError is Helm's for the Failure, once it has been asked.
	helmsError atomic.Pointer[error]
}

// recentRuns are those of one file, the latest to be of use first.
type recentRuns struct {
	mu   sync.Mutex
	runs []*fileRun
}

func (r *recentRuns) find(holds func(*fileRun) bool) *fileRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.runs, holds)
	if at < 0 {
		return nil
	}
	found := r.runs[at]
	copy(r.runs[1:], r.runs[:at])
	r.runs[0] = found
	return found
}

func (r *recentRuns) add(run *fileRun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = slices.Insert(r.runs, 0, run)
	bytes, seen := 0, map[*renderedFile]bool{}
	for i, kept := range r.runs {
		if !seen[kept.file] {
			bytes, seen[kept.file] = bytes+kept.file.size(), true
		}
		if i == keptRuns || i >= fewRuns && bytes > keptRunText {
			r.runs = slices.Delete(r.runs, i, len(r.runs))
			return
		}
	}
}

// interpret gives an error only if the rendering cannot start, or is halted. It ends at the first file that fails.
func (r Renderer) interpret(m mergedValues, p *program, luck chance) *output {
	helm := 3
	if r.Helm4 {
		helm = 4
	}
	helms, err := r.helmsScope(m.layout)
	if err != nil || helms == nil || !p.ParsesIn(helm) {
		return &output{err: err}
	}
	w := p.borrow(m.values)
	top, err := r.topScope(w.values)
	if err != nil {
		return &output{err: err}
	}
	scopes := map[string]map[string]any{}
	r.addScopes(scopes, m.name, helms, top)
	h := &host{lookups: r.Cluster.lookups(luck), functions: map[string]reflect.Value{}}
	h.probe.session = w.session
	w.session.Start(h, helm)

	out := &output{answers: answers{}}
	err = h.probe.watch(r.Cluster.Interrupt, func() error {
		for i, file := range p.Files() {
			if interpret.IsPartial(file.Name) {
				continue
			}
			scope, err := r.scopeOf(file.Name, scopes)
			if err != nil {
				return err
			}
			run := h.run(file, scope, &p.runs[i], r.Cluster, luck)
			out.runs = append(out.runs, run)
			if maps.Copy(out.answers, run.answers); run.Failure != nil {
				return nil
			}
			out.files = append(out.files, run.file)
		}
		out.isComplete = true
		return nil
	})
	if err != nil {
		return &output{err: err}
	}
	if slices.ContainsFunc(out.runs, func(run *fileRun) bool { return run.Writes }) {
		w.values, w.original = nil, nil
	}
	p.giveBack(w)
	return out
}

// scopeOf finds the scope of a file's chart, and names the file in it.
func (r Renderer) scopeOf(file string, scopes map[string]map[string]any) (interpret.Scope, error) {
	const folder = "/templates/"
	for end := 0; end < len(file); end++ {
		found := strings.Index(file[end:], folder)
		if found < 0 {
			break
		}
		end += found
		if scope := scopes[file[:end]]; scope != nil {
			scope["Template"] = r.asValues(map[string]any{"Name": file, "BasePath": file[:end+len(folder)-1]})
			return interpret.Scope{Chart: file[:end], Data: r.asValues(scope)}, nil
		}
	}
	return interpret.Scope{}, errors.New(file + " is in no chart's templates folder")
}

// host is the interpret.Host of one rendering.
type host struct {
	*lookups
	functions map[string]reflect.Value
}

func (h *host) run(file *interpret.File, scope interpret.Scope, recent *recentRuns, cluster Cluster, luck chance) *fileRun {
	p := h.probe
	holds := p.session.Holding(scope)
	run := recent.find(func(run *fileRun) bool {
		return run.chance.repeatsIn(luck, file.Name) && holds(run.Result) && run.answers.holdIn(cluster)
	})
	if run != nil {
		p.spend(run.steps)
		return run
	}
	before := p.steps
	h.answers, p.chance = answers{}, luck.in(file.Name)
	result := p.session.Run(file, scope)
	// A file often gives the same text for other values. Its objects are then the same too, with all that is known of them.
	rendered, _ := cluster.Cache.texts.Get(namedText{file.Name, result.Text}, func() (*renderedFile, error) {
		return newRenderedFile(file.Name, result.Text), nil
	})
	result.Text = rendered.text
	run = &fileRun{Result: result, file: rendered, answers: h.answers, chance: p.chance, steps: p.steps - before}
	if result.Repeatable() {
		recent.add(run)
	}
	return run
}

func (h *host) Function(name string) reflect.Value {
	h.probe.reach(noPlace)
	function, known := h.functions[name]
	if !known {
		if method, isReplaced := replaced[name]; isReplaced {
			function = reflect.ValueOf(functions{h.probe}).MethodByName(method)
		} else if name == "lookup" {
			function = reflect.ValueOf(h.lookup)
		}
		h.functions[name] = function
	}
	return function
}

func (h *host) Step(depth int) {
	h.probe.reach(noPlace)
	h.probe.spend(1)
	h.probe.allowDepth(depth)
}
