package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// Decode fills a struct by its yaml tags, and returns every mistake of shape. What is right is filled in all the same.
func Decode[T any](document Document, into *T) []error {
	d := &decoder{file: document.File}
	d.decode(document.root, reflect.ValueOf(into).Elem(), "the document")
	return d.problems
}

type decoder struct {
	file     string
	problems []error
}

func (d *decoder) complain(node *yaml.Node, err error) {
	d.problems = append(d.problems, Problem{d.file, node.Line, err})
}

func (d *decoder) is(node *yaml.Node, kind yaml.Kind, key, shape string) bool {
	if node.Kind != kind {
		d.complain(node, fmt.Errorf("%s must be %s", key, shape))
	}
	return node.Kind == kind
}

func (d *decoder) decode(node *yaml.Node, value reflect.Value, key string) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && (!isNull(node) || value.Type().Elem().Kind() == reflect.Struct):
		// A key with nothing after it, as in "- uninstall:", is there all the same.
		value.Set(reflect.New(value.Type().Elem()))
		d.decode(node, value.Elem(), key)
	case isNull(node):
	case kind == reflect.Struct:
		if d.is(node, yaml.MappingNode, key, "a mapping") {
			d.fields(node, value)
		}
	case kind == reflect.Map:
		if d.is(node, yaml.MappingNode, key, "a mapping") {
			d.entries(node, value)
		}
	case kind == reflect.Slice:
		if d.is(node, yaml.SequenceNode, key, "a list, such as [a, b]") {
			value.Set(reflect.MakeSlice(value.Type(), len(node.Content), len(node.Content)))
			for i, item := range node.Content {
				d.decode(item, value.Index(i), "an entry of "+key)
			}
		}
	default:
		if d.is(node, yaml.ScalarNode, key, "a single value") {
			d.scalar(node, value, key)
		}
	}
}

func (d *decoder) fields(node *yaml.Node, value reflect.Value) {
	fields := map[string][]int{}
	for field := range value.Type().Fields() {
		if name := field.Tag.Get("yaml"); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if index, known := fields[pair[0].Value]; known {
			d.decode(pair[1], value.FieldByIndex(index), pair[0].Value)
		} else {
			d.complain(pair[0], suggest.Unknown("key", pair[0].Value, slices.Sorted(maps.Keys(fields))))
		}
	}
}

func (d *decoder) entries(node *yaml.Node, value reflect.Value) {
	if value.Type().Elem().Kind() == reflect.Interface {
		if err := decodeFreeForm(node, value); err != nil {
			d.complain(node, err)
		}
		return
	}
	value.Set(reflect.MakeMap(value.Type()))
	for pair := range slices.Chunk(node.Content, 2) {
		entry := reflect.New(value.Type().Elem()).Elem()
		d.decode(pair[1], entry, pair[0].Value)
		value.SetMapIndex(reflect.ValueOf(pair[0].Value), entry)
	}
}

// decodeFreeForm reads values as Helm and kubectl do, where an unquoted yes is true and a date is text. Numbers keep every digit.
func decodeFreeForm(node *yaml.Node, value reflect.Value) error {
	text, err := yaml.Marshal(node)
	if err != nil {
		return err
	}
	data, err := kubeyaml.YAMLToJSON(text)
	if err != nil {
		return err
	}
	reader := json.NewDecoder(bytes.NewReader(data))
	reader.UseNumber()
	return reader.Decode(value.Addr().Interface())
}

func (d *decoder) scalar(node *yaml.Node, value reflect.Value, key string) {
	switch {
	case value.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(node.Value)
		if err != nil || duration < 0 {
			d.complain(node, fmt.Errorf("%s must be a time with its unit, such as 30s or 5m, not %q", key, node.Value))
		}
		value.SetInt(int64(duration))
	case value.Kind() == reflect.String:
		value.SetString(node.Value) // as written: a version 1.10 is no number
	case node.Decode(value.Addr().Interface()) != nil:
		shape := "a whole number"
		if value.Kind() == reflect.Bool {
			shape = "true or false"
		}
		d.complain(node, fmt.Errorf("%s must be %s, not %q", key, shape, node.Value))
	}
}
