// Package jsonschema describes seatrial's file formats to editors and other programs, from the types that read them.
package jsonschema

import (
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Schema is the part of JSON Schema that is used here.
type Schema struct {
	Dialect     string `json:"$schema,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	Type    []string `json:"type,omitempty"`
	Enum    []string `json:"enum,omitempty"`
	Pattern string   `json:"pattern,omitempty"`

	Items      *Schema            `json:"items,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	// Others is the schema of the keys that Properties does not name.
	Others *Schema `json:"additionalProperties,omitempty"`
	Not    *Schema `json:"not,omitempty"`

	Ref         string             `json:"$ref,omitempty"`
	Definitions map[string]*Schema `json:"definitions,omitempty"`
}

// format is one kind of file.
type format struct {
	title string
	root  reflect.Type
	// tag is the struct tag that names keys. A file with "yaml" is written by people, and is read strictly.
	tag      string
	required []string
}

func formats() map[string]format {
	return map[string]format{
		"scenario": {"A seatrial scenario", reflect.TypeFor[scenario.Scenario](), "yaml", []string{"apiVersion", "name", "chart", "steps"}},
		"config":   {"The settings of seatrial check", reflect.TypeFor[checkconfig.Config](), "yaml", []string{"apiVersion"}},
		"report":   {"A seatrial report", reflect.TypeFor[result.Report](), "json", []string{"schemaVersion", "runs"}},
	}
}

// Names lists the formats.
func Names() []string { return slices.Sorted(maps.Keys(formats())) }

// Write writes the schema of a format.
func Write(w io.Writer, name string) error {
	f, known := formats()[name]
	if !known {
		return suggest.Unknown("format", name, Names())
	}
	definitions := map[string]*Schema{}
	root := f.object(f.root, definitions)
	root.Dialect, root.Title, root.Required, root.Definitions = "http://json-schema.org/draft-07/schema#", f.title, f.required, definitions
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(root)
}

func (f format) object(t reflect.Type, definitions map[string]*Schema) *Schema {
	object := &Schema{Type: []string{"object"}, Properties: map[string]*Schema{}}
	if f.tag == "yaml" {
		// A key with nothing after it, as in "- uninstall:", is allowed.
		object.Type, object.Others = append(object.Type, "null"), &Schema{Not: &Schema{}}
	}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get(f.tag), ",")
		if key == "" || key == "-" {
			continue
		}
		property := f.of(field.Type, definitions)
		if f.tag == "yaml" {
			annotate(property, key)
		} else if options == "" {
			object.Required = append(object.Required, key)
		}
		object.Properties[key] = property
	}
	return object
}

func (f format) of(t reflect.Type, definitions map[string]*Schema) *Schema {
	typed := func(names ...string) *Schema { return &Schema{Type: names} }
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration]():
		return &Schema{Type: []string{"string"}, Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$`}
	case kind == reflect.Pointer:
		return f.of(t.Elem(), definitions)
	case kind == reflect.Struct:
		if definitions[t.Name()] == nil {
			definitions[t.Name()] = f.object(t, definitions)
		}
		return &Schema{Ref: "#/definitions/" + t.Name()}
	case kind == reflect.Slice:
		return &Schema{Type: []string{"array", "null"}, Items: f.of(t.Elem(), definitions)}
	case kind == reflect.Map:
		return &Schema{Type: []string{"object", "null"}, Others: f.of(t.Elem(), definitions)}
	case kind == reflect.String && f.tag == "yaml":
		return typed("string", "number") // a version such as 1.10 is read as it is written
	case kind == reflect.String:
		return typed("string")
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.Float64:
		return typed("number")
	case kind == reflect.Interface:
		return typed()
	}
	return typed("integer")
}
