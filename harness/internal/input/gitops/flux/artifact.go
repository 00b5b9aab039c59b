package flux

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	fluxchartutil "github.com/fluxcd/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// generator is an ArtifactGenerator's spec.
type generator struct {
	Sources []struct {
		Alias string
		reference
	}
	Artifacts []artifact
}

type artifact struct {
	Name string
	Copy []copyRule
}

type copyRule struct {
	From, To, Strategy string
	Exclude            []string
}

func readGenerator(object checkout.Object) (spec generator, err error) {
	err = checkout.Decode(object.Object["spec"], &spec)
	return spec, err
}

// generate copies the files of an ExternalArtifact into a folder of its own.
func (c *cluster) generate(ctx context.Context, object checkout.Object, name string) (string, error) {
	key := object.ID() + "/" + name
	if folder, begun := c.folders[key]; begun && folder == "" {
		return "", fmt.Errorf("%s: the artifact %s is made from itself", object, name)
	} else if begun {
		return folder, nil
	}
	c.folders[key] = ""
	folder, err := c.workspace.Temp()
	if err == nil {
		// It marks the folder as a repository, which nothing in a chart may lead out of.
		err = os.Mkdir(filepath.Join(folder, ".git"), 0o700)
	}
	if err == nil {
		err = c.fill(ctx, object, name, folder)
	}
	if err != nil {
		delete(c.folders, key)
		return "", fmt.Errorf("%s: %w", object, err)
	}
	c.folders[key] = folder
	return folder, nil
}

func (c *cluster) fill(ctx context.Context, object checkout.Object, name, folder string) error {
	spec, err := readGenerator(object)
	if err != nil {
		return err
	}
	sources := map[string]reference{}
	for _, from := range spec.Sources {
		sources["@"+from.Alias] = from.from(object)
	}
	for _, rule := range spec.Artifacts[slices.IndexFunc(spec.Artifacts, func(a artifact) bool { return a.Name == name })].Copy {
		alias, pattern, _ := strings.Cut(rule.From, "/")
		base, _ := doublestar.SplitPattern(pattern)
		root, err := c.files(ctx, sources[alias], object, base)
		if err == nil {
			_, err = checkout.Join(root, root, base)
		}
		if err == nil {
			err = c.copy(rule, root, path.Clean(pattern), folder)
		}
		if err != nil {
			return fmt.Errorf("copy from %s: %w", rule.From, err)
		}
	}
	return nil
}

// copy works as cp -r does. What a pattern that ends in ** matches goes straight into the target.
func (c *cluster) copy(rule copyRule, root, pattern, folder string) error {
	if rule.Strategy == "Extract" {
		return errors.New("seatrial does not follow the strategy Extract")
	}
	to, strip := strings.TrimPrefix(rule.To, "@artifact/"), ""
	place, err := checkout.Join(root, root, pattern)
	switch {
	case strings.HasSuffix(pattern, "/**"):
		strip = strings.TrimSuffix(pattern, "**")
	case err == nil && !checkout.IsFile(place):
		strip, pattern = path.Dir(pattern)+"/", path.Join(pattern, "**")
	case err == nil && (to == "" || strings.HasSuffix(to, "/")):
		strip = path.Dir(pattern) + "/"
	case err == nil:
		strip = pattern
	}
	names, err := doublestar.Glob(os.DirFS(root), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err == nil && len(names) == 0 {
		err = fs.ErrNotExist
	}
	for _, name := range names {
		excluded := slices.ContainsFunc(rule.Exclude, func(exclude string) bool {
			return doublestar.MatchUnvalidated(exclude, name) || doublestar.MatchUnvalidated(exclude, path.Base(name))
		})
		if err == nil && !excluded && !strings.HasPrefix(name, ".git/") {
			err = c.copyFile(rule, root, name, filepath.Join(folder, path.Clean("/"+path.Join(to, strings.TrimPrefix(name, strip)))))
		}
	}
	return err
}

func (c *cluster) copyFile(rule copyRule, root, name, target string) error {
	file, err := checkout.Join(root, root, name)
	if err != nil || !checkout.IsFile(file) {
		return err
	}
	data, err := os.ReadFile(file)
	if rule.Strategy == "Merge" && checkout.IsFile(target) {
		below, belowErr := release.ReadValues(c.workspace, target)
		above, aboveErr := release.ReadValues(c.workspace, file)
		data, err = yaml.Marshal(fluxchartutil.MergeMaps(below.Tree, above.Tree))
		err = errors.Join(belowErr, aboveErr, err)
	}
	if err != nil {
		return err
	}
	return c.workspace.Write(target, data, file)
}
