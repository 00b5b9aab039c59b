package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

type listGenerator struct {
	Elements     []parameters
	ElementsYaml string
}

func (s *applicationSet) list(g listGenerator) (sets []parameters, err error) {
	more, err := fromYAML[[]parameters](g.ElementsYaml)
	if err != nil {
		return nil, fmt.Errorf("elementsYaml: %w", err)
	}
	for _, element := range g.Elements {
		if key := firstOtherThanText(element); key != "" && !s.style.isGo {
			line := checkout.LineOf(s.workspace.Raw(s.file), `\b`+regexp.QuoteMeta(key)+`"?:\s*([-\d\[{]|true|false|$)`)
			cause := fmt.Errorf("%s of a list's element must be text, unless goTemplate is true", key)
			return nil, yamlfile.Problem{File: s.workspace.Show(s.file), Line: line, Err: cause}
		}
	}
	for _, element := range slices.Concat(g.Elements, more) {
		sets = append(sets, s.style.shape(element))
	}
	return sets, nil
}

// firstOtherThanText gives a key of an element, or of its values. It is empty if they all have texts.
func firstOtherThanText(element parameters) string {
	values, hasValues := element["values"].(map[string]any)
	element = maps.Clone(element)
	if hasValues {
		delete(element, "values")
	}
	for _, set := range []parameters{element, values} {
		for _, key := range slices.Sorted(maps.Keys(set)) {
			if _, isText := set[key].(string); !isText {
				return key
			}
		}
	}
	return ""
}

type gitGenerator struct {
	RepoURL, Revision, PathParamPrefix string
	Directories, Files                 []pattern
	Values                             map[string]string
}

type pattern struct {
	Path    string
	Exclude bool
}

func (s *applicationSet) git(ctx context.Context, g gitGenerator) (sets []parameters, err error) {
	patterns, wantsFolders := g.Directories, len(g.Directories) > 0
	if !wantsFolders {
		patterns = g.Files
	}
	if len(patterns) == 0 {
		return nil, errors.New("a git generator needs directories or files")
	}
	base, _ := doublestar.SplitPattern(patterns[0].Path)
	root, err := s.workspace.Repository(ctx, checkout.Git{URL: g.RepoURL, Revision: g.Revision}, base)
	if err != nil {
		return nil, err
	}
	err = checkout.Walk(ctx, root, func(file string, isFolder bool) error {
		name := filepath.ToSlash(strings.TrimPrefix(file, root+string(filepath.Separator)))
		if wantsFolders && isFolder && strings.HasPrefix(path.Base(name), ".") {
			return fs.SkipDir
		}
		if isFolder != wantsFolders || !chosen(patterns, name, isFolder) {
			return nil
		}
		found, folder, filename := []parameters{{}}, name, ""
		if !isFolder {
			folder, filename = path.Dir(name), path.Base(name)
			if found, err = s.readParameters(file); err != nil {
				return err
			}
		}
		for _, set := range found {
			set = overlaid(s.style.shape(set), s.pathParameters(g.PathParamPrefix, folder, filename))
			if err := s.style.addValues(set, g.Values); err != nil {
				return err
			}
			sets = append(sets, set)
		}
		return nil
	})
	if len(sets) == 0 {
		s.fruitless = cmp.Or(s.fruitless, patterns[0].Path)
	}
	return sets, err
}

// chosen matches files as git ls-files does, where * matches / too, and folders as the shell does.
func chosen(patterns []pattern, name string, isFolder bool) (included bool) {
	for _, p := range patterns {
		matches, _ := path.Match(p.Path, name)
		if !isFolder {
			compiled, err := glob.Compile(path.Clean(p.Path))
			matches = err == nil && compiled.Match(name)
		}
		if matches && p.Exclude {
			return false
		}
		included = included || matches
	}
	return included
}

// readParameters takes a file with one set, or with a list of them.
func (s *applicationSet) readParameters(file string) (sets []parameters, err error) {
	s.workspace.Use(file)
	text, err := s.workspace.Text(file)
	if err != nil {
		return nil, err
	}
	var one parameters
	if err = yaml.Unmarshal(text, &one); err == nil || yaml.Unmarshal(text, &sets) == nil {
		if sets == nil {
			sets = []parameters{one}
		}
		return sets, nil
	}
	return nil, fmt.Errorf("%s: %w", s.workspace.Show(file), err)
}

func (s *applicationSet) pathParameters(prefix, folder, filename string) parameters {
	parts := parameters{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if filename != "" {
		parts["filename"], parts["filenameNormalized"] = filename, normalize(filename)
	}
	set := parameters{"path": parts}
	if segments := strings.Split(folder, "/"); s.style.isGo {
		parts["path"], parts["segments"] = folder, segments
	} else {
		set = s.style.shape(set)
		set["path"] = folder
		for i, segment := range segments {
			set["path["+strconv.Itoa(i)+"]"] = segment
		}
	}
	if prefix != "" {
		return s.style.shape(parameters{prefix: set})
	}
	return set
}

// combination is a matrix or a merge.
type combination struct {
	Generators []generator
	MergeKeys  []string
}

// matrix fills in the second generator with each set of the first.
func (s *applicationSet) matrix(ctx context.Context, generators []generator) (sets []parameters, err error) {
	if len(generators) != 2 {
		return nil, errors.New("a matrix needs exactly two generators")
	}
	firsts, err := s.generate(ctx, generators[0])
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		filled, err := s.style.fillGenerator(generators[1], first)
		if err != nil {
			return nil, fmt.Errorf("matrix: %w%s", err, s.clusterHint(err.Error()))
		}
		seconds, err := s.generate(ctx, filled)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			for _, key := range slices.Sorted(maps.Keys(second)) {
				if value, both := first[key]; both && !s.style.isGo && value != second[key] {
					return nil, fmt.Errorf("both generators of a matrix give %s, with different values", key)
				}
			}
			sets = append(sets, overlaid(second, first))
		}
		if len(sets) > maxApplications {
			return nil, fmt.Errorf("a matrix gives more than the limit of %d Applications", maxApplications)
		}
	}
	return sets, nil
}

// merge lays over each set of the first generator those of the others that agree with it in the merge keys.
func (s *applicationSet) merge(ctx context.Context, g combination) ([]parameters, error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, errors.New("a merge needs mergeKeys, and at least two generators")
	}
	sets, err := s.generate(ctx, g.Generators[0])
	if err != nil {
		return nil, err
	}
	for _, later := range g.Generators[1:] {
		overrides, err := s.generate(ctx, later)
		if err != nil {
			return nil, err
		}
		for i, set := range sets {
			for _, override := range overrides {
				if !slices.ContainsFunc(g.MergeKeys, func(key string) bool { return !reflect.DeepEqual(set[key], override[key]) }) {
					sets[i] = overlaid(sets[i], override)
				}
			}
		}
	}
	return sets, nil
}
