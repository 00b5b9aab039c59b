package render

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// probe is what the templates of one rendering talk to. It holds them to the limits.
// Only stop may be called from another goroutine than the rendering's.
type probe struct {
	chance chance
	// scope is what a template has handed to Keep.
	scope any
	// session, if set, runs the templates in Helm's place, and knows their line.
	session *interpret.Session
	// place is the latest line that a template has told of.
	place string
	steps int
	// nextSounding is the first step at which the templates could be too deep.
	nextSounding int
	verdict      atomic.Pointer[error]
}

// stop ends the rendering at its next step. The first cause stands, and is returned.
func (p *probe) stop(cause error) error {
	p.verdict.CompareAndSwap(nil, &cause)
	return *p.verdict.Load()
}

// refuse ends the rendering's goroutine. An error would be wrapped anew by each template that is running, which can itself exhaust memory.
func (p *probe) refuse(format string, args ...any) {
	if p.session != nil {
		if place, known := p.session.Place(); known {
			p.place = fmt.Sprintf("%s:%d", place.File, place.Line)
		}
	}
	_ = p.stop(&stopped{p.place, fmt.Sprintf(format, args...)})
	runtime.Goexit()
}

// answer takes a call of lookup, if it is one that instrument wrote.
func (p *probe) answer(kind, place string) (_ map[string]any, isOwn bool) {
	switch kind {
	case stepKind:
		p.step(place)
		return nil, true
	case functionsKind:
		p.reach(place)
		return map[string]any{"F": functions{p}}, true
	}
	return nil, false
}

func (p *probe) reach(place string) {
	if p.verdict.Load() != nil {
		runtime.Goexit()
	}
	if place != noPlace {
		p.place = place
	}
}

func (p *probe) step(place string) {
	p.reach(place)
	p.spend(1)
	if p.steps < p.nextSounding {
		return
	}
	depth := runningTemplates()
	p.allowDepth(depth)
	p.nextSounding = p.steps + maxDepth - depth
}

func (p *probe) allowDepth(depth int) {
	if depth > maxDepth {
		p.refuse("templates call each other more than the limit of %d deep, as when a tpl or an include calls itself", maxDepth)
	}
}

func (p *probe) spend(steps int) {
	if p.steps += steps; p.steps > maxSteps {
		p.refuse("loops and calls take more than the limit of %d steps", maxSteps)
	}
}

// runningTemplates counts them on the stack, which spares each a second call when it ends.
func runningTemplates() (count int) {
	callers := make([]uintptr, 256)
	found := runtime.Callers(0, callers)
	for ; found == len(callers); found = runtime.Callers(0, callers) {
		callers = make([]uintptr, 8*len(callers))
	}
	for _, caller := range callers[:found] {
		name, isOwn := strings.CutPrefix(runtime.FuncForPC(caller-1).Name(), "text/template.")
		if isOwn && (name == "(*Template).execute" || name == "(*state).walkTemplate") {
			count++
		}
	}
	return count
}
