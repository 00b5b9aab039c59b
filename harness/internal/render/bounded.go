package render

import (
	"strings"
	"text/template"
)

// ExecuteBounded parses and runs a Go template that is no chart's, within the limits of a rendering. The template brings its name,
// its options and Sprig's functions. What is random is the same in each call.
func ExecuteBounded(t *template.Template, text string, data any) (string, error) {
	p := new(probe)
	t = t.Funcs(template.FuncMap{"lookup": func(_, kind, reads, place string) map[string]any {
		answer, _ := p.answer(kind, reads, place)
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
