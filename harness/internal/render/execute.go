package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// templateEdit changes a template's text before it is parsed, or leaves the template out.
type templateEdit func(name string, text []byte) (edited []byte, keep bool)

func unedited(_ string, text []byte) ([]byte, bool) { return text, true }

// execute runs Helm's own engine. After an error that Halts, the engine may still be using the client.
func (r Renderer) execute(edit templateEdit, client *lookups) (map[string]string, error) {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	m, err := r.merged()
	if err != nil {
		return nil, err
	}
	scope, err := r.topScope(withSharedGlobals(copyTree(m.values), m.values))
	if err != nil {
		return nil, err
	}
	execute := r.executeHelm3
	if r.Helm4 {
		execute = r.executeHelm4
	}
	var files map[string]string
	err = client.probe.watch(r.Cluster.Interrupt, func() (err error) {
		files, err = execute(edit, scope, client)
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// executeSome runs the files that are wanted. Where they fail, it runs their own text, so that an error is exactly Helm's.
func (r Renderer) executeSome(wanted func(name string) bool, luck chance) (map[string]string, answers, error) {
	instrumented := func(name string, text []byte) ([]byte, bool) {
		if !wanted(name) {
			return nil, false
		}
		return []byte(instrument(name, string(text))), true
	}
	client := r.Cluster.lookups(luck)
	files, err := r.execute(instrumented, client)
	if chart.Halts(err) {
		return nil, nil, err
	} else if err == nil {
		return files, client.answers, nil
	}
	if client.probe.chance.used {
		// Helm's would not repeat if chance has a part in it.
		if _, other := r.execute(instrumented, r.Cluster.lookups(luck.opposite())); other == nil || other.Error() != err.Error() {
			return nil, client.answers, withoutMethods(err)
		}
	}
	files, err = r.execute(func(name string, text []byte) ([]byte, bool) { return text, wanted(name) }, r.Cluster.lookups(luck))
	return files, client.answers, err
}

// askHelm completes an output that the interpreter could not. Helm has the last word: it gives the error, or the files after all.
func (r Renderer) askHelm(out *output, luck chance) {
	if out.files, out.err = nil, r.errorOfLastRun(out.runs, luck); out.err != nil {
		return
	}
	texts, found, err := r.executeSome(func(string) bool { return true }, luck)
	out.err, out.answers = err, found
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		out.files = append(out.files, newRenderedFile(name, texts[name]))
	}
}

// errorOfLastRun gives Helm only the files that a failed run needed. It is nil unless Helm plainly fails where the interpreter did.
func (r Renderer) errorOfLastRun(runs []*fileRun, luck chance) error {
	if len(runs) == 0 {
		return nil
	}
	failed := runs[len(runs)-1]
	if known := failed.helmsError.Load(); known != nil {
		return *known
	}
	needed := map[string]bool{failed.file.name: true}
	// Helm also runs a file that is only included, so that needs its own.
	for count := 0; count < len(needed); {
		count = len(needed)
		for _, run := range runs {
			if run.Writes || needed[run.file.name] {
				for _, name := range run.Files {
					needed[name] = true
				}
			}
		}
	}
	_, _, err := r.executeSome(func(name string) bool { return needed[name] }, luck.in(failed.file.name))
	if err == nil || chart.Halts(err) {
		return err
	}
	if !isErrorOf(failed.Failure, err.Error()) {
		return nil
	}
	failed.helmsError.Store(&err)
	return err
}

func isErrorOf(failure *interpret.Failure, message string) bool {
	if len(failure.Stack) == 0 {
		return false
	}
	names := func(place interpret.Place) bool {
		return strings.Contains(message, fmt.Sprintf("%s:%d:", place.File, place.Line))
	}
	if failure.Guard {
		return names(failure.Stack[0]) && strings.HasSuffix(message, failure.Message)
	}
	lacksFile := strings.Contains(message, "no template") || strings.Contains(message, "not defined")
	return names(failure.Stack[len(failure.Stack)-1]) && !lacksFile
}
