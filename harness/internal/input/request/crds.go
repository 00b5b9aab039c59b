package request

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/crds"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// crdSource is an argument of --crds.
type crdSource struct {
	location string
	// piped is what was read, if that cannot be read again.
	piped []byte
}

func (s crdSource) explain(cause error) error {
	if problem, located := errors.AsType[yamlfile.Problem](cause); located {
		return fmt.Errorf("--crds %w", problem) // it starts with its file
	}
	return fmt.Errorf("--crds %s: %w", s.location, cause)
}

// readCRDs reads --crds. Of two CRDs with one name, the later argument's counts.
func (c *Prepared) readCRDs(ctx context.Context) (err error) {
	for _, location := range c.Request.CRDs {
		if location == "" {
			continue // what a script passes for none
		}
		given := crdSource{location: source.WithoutPassword(location)}
		var found manifest.Manifest
		var failure error
		switch info, missing := os.Stat(location); {
		case missing != nil || isChartOrArchive(location):
			found, failure = c.crdsOfChart(ctx, location)
			if failure == nil && len(found) == 0 {
				failure = errors.New("the chart has no CRD with its default values: give the output of helm template with other values")
			}
		case info.IsDir():
			found, failure = c.crdsInFolder(ctx, location)
		default:
			found, given.piped, failure = crdsInFile(location)
		}
		if failure == nil && len(found) == 0 {
			failure = errors.New("it holds no CustomResourceDefinition")
		}
		if failure != nil {
			err = errors.Join(err, given.explain(failure))
		}
		c.crds, c.crdSources = slices.Concat(found, c.crds).CRDs(), append(c.crdSources, given)
	}
	return err
}

// addAPIVersions reads --api-versions. Runs on a cluster take the flag too, so that they take every command that lint prints.
func (c *Prepared) addAPIVersions() {
	given := lists.Filter(lists.Map(c.Request.APIVersions, strings.TrimSpace), func(api string) bool { return api != "" })
	if !c.Request.OnCluster {
		c.Cluster.APIVersions = given
		return
	}
	defined := c.crds.APIVersions()
	if lacking := lists.Filter(given, func(api string) bool { return !slices.Contains(defined, api) }); len(lacking) > 0 {
		c.Note("Warning: --api-versions has no effect on a cluster, which serves its own APIs. If it lacks %s, give the CRDs with --crds.",
			words.Few(lacking))
	}
}

func crdsInFile(file string) (found manifest.Manifest, piped []byte, err error) {
	data, err := gitrepo.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	if !canBeReadAgain(file) {
		piped = data
	}
	found, err = crds.Parse(file, data)
	return found, piped, err
}

// crdsInFolder reads the files and the charts below a folder. It passes over hidden ones, and files that hold something else.
func (c *Prepared) crdsInFolder(ctx context.Context, folder string) (all manifest.Manifest, err error) {
	// With the separator, the walk follows a link to the folder.
	err = checkout.Walk(ctx, folder+string(filepath.Separator), func(location string, isFolder bool) error {
		var found manifest.Manifest
		var err error
		isHidden := strings.HasPrefix(filepath.Base(location), ".")
		switch {
		case isHidden:
		case isChart(location) || !isFolder && isArchive(location) && !chart.HoldsNoChart(location):
			if found, err = c.crdsOfChart(ctx, location); err != nil {
				return fmt.Errorf("chart %s: %w", location, err)
			}
		case !isFolder && (checkout.IsYAML(strings.ToLower(location)) || strings.EqualFold(filepath.Ext(location), ".json")):
			found, err = crdsIfMentioned(location)
		}
		if all = append(all, found...); isFolder && (isHidden || isChart(location)) {
			return fs.SkipDir
		}
		return err
	})
	return all, err
}

func crdsIfMentioned(file string) (manifest.Manifest, error) {
	data, err := gitrepo.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if text, _ := yamlfile.UTF8(file, data); !crds.Mentioned(text) && !crds.Mentioned(data) {
		return nil, nil
	}
	return crds.Parse(file, data)
}

// crdsOfChart gives those that an install with the default values has.
func (c *Prepared) crdsOfChart(ctx context.Context, location string) (manifest.Manifest, error) {
	loaded, err := c.loader.LoadNear(ctx, ".", source.Ref{Chart: location})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file, folder or chart")
	case err != nil:
		return nil, err
	}
	release := chart.Release{Name: script.ReleaseName(loaded.Name), Chart: loaded}
	renderer := trial.FirstInstall(registry.ForPrerequisites(), release, c.Cluster)
	objects, err := renderer.Draw(0)
	if err != nil {
		if objects = renderer.AllCRDs(); len(objects) == 0 || chart.Halts(err) {
			return nil, fmt.Errorf("it does not render with its default values: %w", err)
		}
		c.Note("Warning: only the crds/ of %s count, since it does not render with its default values: %v.", source.WithoutPassword(location), err)
	}
	return crds.Among(objects)
}

// supplyCRDs puts those of --crds before a trial's steps. It leaves out those that the install or a prerequisite's chart brings,
// since Helm would refuse to take them over.
func (c *Prepared) supplyCRDs(t *Trial) {
	if len(c.crds) == 0 {
		return
	}
	cluster := c.Cluster
	cluster.APIVersions = slices.Concat(cluster.APIVersions, c.crds.APIVersions())
	var own manifest.Manifest
	for _, step := range t.Script.Steps {
		id := registry.ForPrerequisites()
		if step.Action == result.Install {
			id = step.EngineOr(t.Choice.ID)
		}
		if step.Chart != nil {
			// What does not render is for its own step to report.
			objects, _ := trial.FirstInstall(id, t.Script.ReleaseOf(step, t.Script.Namespace), cluster).Objects(0)
			own = append(own, objects...)
		}
		if step.Action == result.Install {
			break
		}
	}
	brought := own.ByRef()
	if t.crds = lists.Filter(c.crds, func(crd manifest.Object) bool { return brought[crd.Ref].Ref == "" }); len(t.crds) > 0 {
		t.Script.StartWith(t.crds)
	}
}

// crdFlags spells --crds for a command that makes a run again.
func (m *mover) crdFlags() []string {
	return lists.Map(m.crdSources, func(given crdSource) string {
		if given.piped != nil {
			return "--crds=" + m.save(given.piped)
		}
		return "--crds=" + given.location
	})
}

// asManifests writes objects as a scenario holds them.
func asManifests(objects manifest.Manifest) []map[string]any {
	return lists.Map(objects, func(o manifest.Object) map[string]any { return o.Body.Object })
}
