package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// form is a type of value, as a message names it.
type form string

const (
	anything form = ""
	text     form = "text"
	duration form = "a time with its unit, such as 30s or 5m"
	boolean  form = "true or false"
	number   form = "a number"
	list     form = "a list"
	mapping  form = "a mapping"
)

// shape is what a value may be. Any value may also be null.
type shape struct {
	form form
	// fields are a mapping's own. items is the shape of a list's entries, or of the values under any other key.
	fields map[string]*shape
	items  *shape
	// choices, if there are any, are the texts that are allowed.
	choices []string
	// selectsKind marks a text that chooses objects by their kind.
	selectsKind bool
}

// shapeOf is the shape of the JSON that a type decodes.
func shapeOf(t reflect.Type) *shape {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return shapeOf(t.Elem())
	case t == reflect.TypeFor[metav1.Duration]():
		return &shape{form: duration}
	case kind == reflect.Interface, reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &shape{}
	case kind == reflect.String:
		return &shape{form: text}
	case kind == reflect.Bool:
		return &shape{form: boolean}
	case kind == reflect.Slice:
		return &shape{form: list, items: shapeOf(t.Elem())}
	case kind == reflect.Map:
		return &shape{form: mapping, items: shapeOf(t.Elem())}
	case kind != reflect.Struct:
		return &shape{form: number}
	}
	s := &shape{form: mapping, fields: map[string]*shape{}}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(s.fields, shapeOf(field.Type).fields)
		case name != "-" && field.IsExported():
			s.fields[cmp.Or(name, field.Name)] = shapeOf(field.Type)
		}
	}
	return s
}

// shapeFrom reads the notation of shapes.yaml.
func shapeFrom(notation any) *shape {
	switch notation := notation.(type) {
	case []any:
		return &shape{form: list, items: shapeFrom(notation[0])}
	case map[string]any:
		s := &shape{form: mapping, fields: map[string]*shape{}}
		for name, field := range notation {
			if name == "*" {
				s.items = shapeFrom(field)
			} else {
				s.fields[name] = shapeFrom(field)
			}
		}
		return s
	}
	word, _ := notation.(string)
	if f, isForm := map[string]form{"any": anything, "text": text, "kind": text, "bool": boolean, "number": number}[word]; isForm {
		return &shape{form: f, selectsKind: word == "kind"}
	}
	return &shape{form: text, choices: strings.Split(word, "|")}
}

// with has the fields of both shapes. Where they differ, the other holds. Either may be nil.
func (s *shape) with(other *shape) *shape {
	if s == nil || other == nil || s.form != other.form {
		return cmp.Or(other, s)
	}
	both := *other
	both.items, both.fields = s.items.with(other.items), map[string]*shape{}
	maps.Copy(both.fields, s.fields)
	for name, field := range other.fields {
		both.fields[name] = s.fields[name].with(field)
	}
	return &both
}

// Mistake is what is wrong at one place of an object. Its error quotes no value.
type Mistake struct {
	Path yamlfile.Path
	// Value is what is there. IsKey says that the last key of Path is at fault.
	Value any
	IsKey bool
	Err   error
}

// IsAbsence reports whether the mistake is that a field is missing.
func (m Mistake) IsAbsence() bool { return !m.IsKey && m.Value == nil }

type checker struct {
	// ignoresCase and takesAnyScalar follow readers that are less strict than an API server.
	ignoresCase, takesAnyScalar bool
	mistakes                    []Mistake
}

func (c *checker) complain(path yamlfile.Path, value any, err error) {
	c.mistakes = append(c.mistakes, Mistake{Path: path, Value: value, Err: err})
}

func (c *checker) check(s *shape, value any, path yamlfile.Path) {
	switch found := formOf(value); {
	case value == nil || s.form == anything || isUnknown(value):
	case s.form == text && (found == number || found == boolean):
		if !c.takesAnyScalar {
			c.complain(path, value, fmt.Errorf("%s must be text: put it in quotes", dotted(path)))
		}
	case s.form == duration && isDuration(value):
	case s.form != found:
		c.complain(path, value, fmt.Errorf("%s must be %s", dotted(path), s.form))
	default:
		c.checkContent(s, value, path)
	}
}

func (c *checker) checkContent(s *shape, value any, path yamlfile.Path) {
	switch value := value.(type) {
	case string:
		if len(s.choices) > 0 && value != "" && !slices.Contains(s.choices, value) {
			c.complain(path, value, fmt.Errorf("%s must be one of %s", dotted(path), strings.Join(s.choices, ", ")))
		} else if s.selectsKind && misspeltKind(value) != "" {
			c.complain(path, value, suggest.Unknown("kind", value, []string{misspeltKind(value)}))
		}
	case []any:
		for i, item := range value {
			c.check(s.items, item, append(slices.Clip(path), strconv.Itoa(i)))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			below := append(slices.Clip(path), key)
			if field := c.field(s, key); field != nil {
				c.check(field, value[key], below)
			} else if !strings.HasPrefix(key, "$") { // a directive of a patch
				c.mistakes = append(c.mistakes, Mistake{Path: below, Value: value[key], IsKey: true, Err: unknownField(s, below)})
			}
		}
	}
}

func (c *checker) field(s *shape, key string) *shape {
	if c.ignoresCase {
		for name, field := range s.fields {
			if strings.EqualFold(name, key) {
				return field
			}
		}
	}
	return cmp.Or(s.fields[key], s.items)
}

func unknownField(in *shape, path yamlfile.Path) error {
	key, names := path[len(path)-1], slices.Sorted(maps.Keys(in.fields))
	complaint := fmt.Sprintf("unknown field %q", dotted(path))
	if nearest, edits := suggest.Nearest(key, names); edits <= max(2, len(key)/3) && edits < len(key) {
		return fmt.Errorf("%s: did you mean %q?", complaint, nearest)
	}
	return errors.New(complaint + ": check its spelling and its indentation")
}

func formOf(value any) form {
	switch value.(type) {
	case string:
		return text
	case bool:
		return boolean
	case []any:
		return list
	case map[string]any:
		return mapping
	}
	return number
}

func isDuration(value any) bool {
	written, _ := value.(string)
	_, err := time.ParseDuration(written)
	return err == nil
}

// isUnknown holds for a variable that has yet to be filled in, and for what seatrial puts in the place of a value that it lacks.
func isUnknown(value any) bool {
	written, _ := value.(string)
	return strings.Contains(written, "${") || strings.Contains(written, Placeholder) || strings.Contains(written, UnknownVariable)
}

func dotted(path yamlfile.Path) string {
	var joined string
	for _, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			joined += "[" + step + "]"
		} else {
			joined += "." + step
		}
	}
	return cmp.Or(strings.TrimPrefix(joined, "."), "the document")
}
