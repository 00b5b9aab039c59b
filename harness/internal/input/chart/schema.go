package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// Reach is what a chart's schemas may refer to. The zero one allows all that Helm does.
type Reach struct {
	Boundary gitrepo.Boundary
	// NoFiles marks a chart that was fetched, to which no file of this machine belongs.
	NoFiles bool
	// Transport, if set, takes the place of Helm's.
	Transport *http.Transport
}

// Confine sets the reach of a chart that nobody uses yet.
func (c *Chart) Confine(reach Reach) { c.schemas.reach = reach }

// UnreachableSchema is the error for a schema that could not be loaded, which says nothing of the values.
type UnreachableSchema struct{ Cause string }

func (u *UnreachableSchema) Error() string {
	return "the chart's schema refers to a URL that cannot be reached, so the values were not checked; " +
		"--skip-schema-validation goes on without it: " + u.Cause
}

// BrokenValues is the error for values that break the chart's schema.
type BrokenValues struct {
	Cause string
	// Keys lead to each value that is wrong or missing. For one within a list, they lead to the list.
	Keys [][]string
}

func (b *BrokenValues) Error() string { return "the values break the chart's schema:\n" + b.Cause }

// CheckValues does what Helm does with the schemas of a chart that Parse gave, within the chart's Reach. The values are the merged ones.
func (c *Chart) CheckValues(loaded *helmchart.Chart, values map[string]any) error {
	problems, err := c.schemas.check(loaded, values, nil)
	if err != nil || len(problems) == 0 {
		return err
	}
	all := &problems[0]
	for _, problem := range problems[1:] {
		all.Cause, all.Keys = all.Cause+"\n"+problem.Cause, append(all.Keys, problem.Keys...)
	}
	return all
}

// schemas compiles each of a chart's once.
type schemas struct {
	reach    Reach
	compiled memo.Map[string, *jsonschema.Schema]
}

// schemaURL is the address that Helm gives every schema. A relative reference thus names a file at the root of the disk.
const schemaURL = "file:///values.schema.json"

func (s *schemas) check(c *helmchart.Chart, values map[string]any, at []string) (problems []BrokenValues, _ error) {
	if c.Schema != nil {
		switch err := s.validate(c.Schema, values); {
		case Halts(err):
			return nil, err
		case err != nil:
			cause := c.Name() + ":\n" + strings.TrimPrefix(err.Error(), "jsonschema validation failed with '"+schemaURL+"#'\n")
			problems = append(problems, BrokenValues{cause, brokenKeys(err, values, at)})
		}
	}
	for _, subchart := range c.Dependencies() {
		switch own := values[subchart.Name()].(type) {
		case nil:
		case map[string]any:
			more, err := s.check(subchart, own, append(slices.Clip(at), subchart.Name()))
			if err != nil {
				return nil, err
			}
			problems = append(problems, more...)
		default:
			problems = append(problems, BrokenValues{Cause: subchart.Name() + ":\nits values must be a map"})
		}
	}
	return problems, nil
}

// brokenKeys is BrokenValues.Keys for one chart, whose values stand at some keys.
func brokenKeys(err error, values map[string]any, at []string) (all [][]string) {
	broken, isBroken := errors.AsType[*jsonschema.ValidationError](err)
	if !isBroken {
		return nil
	}
	for _, cause := range broken.Causes {
		all = append(all, brokenKeys(cause, values, at)...)
	}
	if len(broken.Causes) > 0 {
		return all
	}
	keys, isMap := slices.Clip(at), true
	for _, key := range broken.InstanceLocation {
		if isMap {
			keys = append(keys, key)
			values, isMap = values[key].(map[string]any)
		}
	}
	required, isRequired := broken.ErrorKind.(*kind.Required)
	if !isRequired || !isMap {
		return [][]string{keys}
	}
	for _, key := range required.Missing {
		all = append(all, append(slices.Clip(keys), key))
	}
	return all
}

func (s *schemas) validate(text []byte, values map[string]any) error {
	schema, err := s.compiled.Get(string(text), func() (*jsonschema.Schema, error) { return s.compile(text) })
	if err != nil {
		return err
	}
	err = schema.Validate(chartutil.Values(values).AsMap())
	if broken, isBroken := errors.AsType[*jsonschema.ValidationError](err); isBroken {
		sortCauses(broken)
	}
	return err
}

func (s *schemas) compile(text []byte) (_ *jsonschema.Schema, err error) {
	defer func() {
		// As in Helm, a schema on which the library panics is the chart's fault.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the schema cannot be compiled: %v", cause)
		}
	}()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	loader := &schemaLoader{reach: s.reach, refusals: map[string]error{}}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if refused := slices.Sorted(maps.Keys(loader.refusals)); len(refused) > 0 {
		return nil, loader.refusals[refused[0]]
	}
	if invalid, isInvalid := errors.AsType[*jsonschema.SchemaValidationError](err); isInvalid {
		if broken, isBroken := errors.AsType[*jsonschema.ValidationError](invalid.Err); isBroken {
			sortCauses(broken)
		}
	}
	return schema, err
}

// sortCauses is needed because the library reports in the order of its maps.
func sortCauses(broken *jsonschema.ValidationError) {
	if unknown, is := broken.ErrorKind.(*kind.AdditionalProperties); is {
		slices.Sort(unknown.Properties)
	}
	for _, cause := range broken.Causes {
		sortCauses(cause)
	}
	slices.SortFunc(broken.Causes, func(a, b *jsonschema.ValidationError) int {
		if order := slices.Compare(a.InstanceLocation, b.InstanceLocation); order != 0 {
			return order
		}
		return cmp.Compare(a.Error(), b.Error())
	})
}

// schemaLoader gets what a schema refers to.
type schemaLoader struct {
	reach Reach
	// refusals is by address. The library's errors do not wrap their causes.
	refusals map[string]error
}

func (l *schemaLoader) Load(address string) (any, error) {
	switch scheme, _, _ := strings.Cut(address, ":"); strings.ToLower(scheme) {
	case "file":
		return l.file(address)
	case "http", "https":
		client := chartutil.HTTPURLLoader{Timeout: 15 * time.Second}
		if l.reach.Transport != nil {
			client.Transport = l.reach.Transport
		}
		document, err := client.Load(address)
		if err != nil {
			l.refusals[address] = &UnreachableSchema{err.Error()}
		}
		return document, err
	case "urn":
		return true, nil // Helm lets it allow everything
	}
	return nil, errors.New("only file, http, https and urn are known")
}

func (l *schemaLoader) file(address string) (any, error) {
	var files jsonschema.FileLoader
	path, err := files.ToFile(address)
	if err != nil {
		return nil, err
	}
	subject := "the schema's reference to " + address
	if err = l.reach.Boundary.Check(path, subject); l.reach.NoFiles {
		err = &gitrepo.OutsideError{Subject: subject}
	}
	if err != nil {
		l.refusals[address] = err
		return nil, err
	}
	return files.Load(address)
}
