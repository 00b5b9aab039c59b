package yamlfile

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// Encode writes a struct so that Decode reads it back, as a person would: with no key that is unset, and short lists on one line.
func Encode[T any](w io.Writer, value *T) error {
	node, err := encode(reflect.ValueOf(value))
	if err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(node), encoder.Close())
}

func encode(value reflect.Value) (*yaml.Node, error) {
	node := new(yaml.Node)
	add := func(child reflect.Value) error {
		encoded, err := encode(child)
		node.Content = append(node.Content, encoded)
		return err
	}
	var errs []error
	switch kind := value.Kind(); {
	case kind == reflect.Pointer:
		return encode(value.Elem())
	case kind == reflect.Struct:
		node.Kind = yaml.MappingNode
		for field, child := range value.Fields() {
			if name := field.Tag.Get("yaml"); name != "" && name != "-" && !child.IsZero() {
				errs = append(errs, add(reflect.ValueOf(name)), add(child))
			}
		}
	case kind == reflect.Map && value.Type().Elem().Kind() == reflect.Interface:
		return encodeFreeForm(value)
	case kind == reflect.Map:
		node.Kind = yaml.MappingNode
		for _, key := range slices.SortedFunc(value.Seq(), func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }) {
			errs = append(errs, add(key), add(value.MapIndex(key)))
		}
	case kind == reflect.Slice:
		if node.Kind = yaml.SequenceNode; value.Type().Elem().Kind() == reflect.String && value.Len() <= longestFlow {
			node.Style = yaml.FlowStyle
		}
		for _, item := range value.Seq2() {
			errs = append(errs, add(item))
		}
	default:
		return node, node.Encode(value.Interface())
	}
	return node, errors.Join(errs...)
}

const longestFlow = 3

// encodeFreeForm quotes as Helm's reader needs, for which a bare yes is true.
func encodeFreeForm(value reflect.Value) (*yaml.Node, error) {
	text, err := kubeyaml.Marshal(value.Interface())
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}
