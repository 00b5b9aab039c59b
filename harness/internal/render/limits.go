package render

import (
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Limits of one rendering.
const (
	// maxSteps counts the turns of loops, and the calls of templates.
	maxSteps = 1_000_000
	// maxDepth counts the templates that are running. It is Helm's own limit for an include of one name.
	maxDepth   = 1000
	maxObjects = 10_000
	maxItems   = 1_000_000
	// maxText is in bytes, for the result of one function and for the whole output.
	maxText = 64 << 20
	maxTime = time.Minute
)

// stopped is the ErrTooLarge of a rendering. Its place is a file and a line, if one is known.
type stopped struct{ place, reason string }

func (s *stopped) Error() string {
	if s.place == "" {
		return "rendering was stopped: " + s.reason
	}
	return fmt.Sprintf("rendering was stopped at %s: %s", s.place, s.reason)
}

func (*stopped) Is(target error) bool { return target == chart.ErrTooLarge }

func checkCount(objects int) error {
	if objects > maxObjects {
		return fmt.Errorf("%w: it renders more than the limit of %d objects", chart.ErrTooLarge, maxObjects)
	}
	return nil
}

// checkOutput spares the parsing of one that is plainly too large.
func checkOutput(files []*renderedFile) error {
	var size, objects int
	for _, file := range files {
		size, objects = size+len(file.text), objects+file.kinds
	}
	if size > maxText {
		return fmt.Errorf("%w: it renders more than the limit of %d MiB", chart.ErrTooLarge, maxText>>20)
	}
	return checkCount(objects)
}

// ExecuteBounded parses and runs a Go template that is no chart's, within the limits of a rendering. The template brings its name,
// its options and Sprig's functions. What is random is the same in each call.
func ExecuteBounded(t *template.Template, text string, data any) (string, error) {
	p := new(probe)
	t = t.Funcs(template.FuncMap{"lookup": func(_, kind, _, place string) map[string]any {
		answer, _ := p.answer(kind, place)
		return answer
	}})
	out := &boundedText{probe: p}
	err := p.watch(nil, func() error {
		parsed, err := t.Parse(instrument(t.Name(), text))
		if err != nil {
			return err
		}
		return parsed.Execute(out, data)
	})
	if err != nil {
		return "", withoutMethods(err)
	}
	return out.text.String(), nil
}

type boundedText struct {
	probe *probe
	text  strings.Builder
}

func (b *boundedText) Write(more []byte) (int, error) {
	functions{b.probe}.allowText(1, b.text.Len()+len(more))
	return b.text.Write(more)
}
