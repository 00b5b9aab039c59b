package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// application is an Application's spec, and the object itself.
type application struct {
	argoapi.Spec
	// sources are those that count.
	sources    []appSource
	definition checkout.Object
	// instanceName is the name that a source's files and variables know it by.
	instanceName string
}

var unreplaced = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// application adds the releases of an Application, and gives the other objects that it would apply.
func (r *resolver) application(ctx context.Context, definition checkout.Object) (applied []checkout.Object) {
	app := application{definition: definition, instanceName: r.instanceName(definition)}
	err := checkout.Decode(definition.Object["spec"], &app.Spec)
	app.sources = sourcesOf(app.Spec)
	if err == nil && len(app.sources) == 0 {
		err = errors.New("it has no source")
	}
	if err != nil {
		r.fail(definition, err)
		return nil
	}
	var releases []*release.Release
	for _, from := range app.sources {
		found := &release.Release{Tool: release.ArgoCD, Definition: definition, Part: cmp.Or(from.Name, from.Chart, path.Base(from.Path))}
		objects, err := r.source(ctx, app, from, found)
		if found.Problem = err; err != nil || found.Chart.Shown != "" {
			releases = append(releases, found)
		}
		applied = append(applied, objects...)
	}
	if len(releases) == 1 {
		releases[0].Part = ""
	}
	r.releases = append(r.releases, releases...)
	r.applyAsClient(app, applied)
	return applied
}

// source fills in the release if the source is a chart that deploys something.
func (r *resolver) source(ctx context.Context, app application, from appSource, into *release.Release) (objects []checkout.Object, err error) {
	if left := unreplaced.FindString(strings.Join([]string{from.RepoURL, from.TargetRevision, from.Path, from.Chart, app.Destination.Namespace, app.definition.GetName()}, " ")); left != "" {
		return nil, fmt.Errorf("no generator gives %s%s", left, r.clusterHint(left))
	}
	var root, folder string
	switch tool, toolErr := from.tool(); {
	case from.RepoURL == "":
		return nil, errors.New("a source has no repoURL")
	case from.Ref != "" && from.Path+from.Chart == "":
		return nil, nil
	case toolErr != nil:
		return nil, toolErr
	case from.Chart != "" && tool == byPlugin:
		return nil, errPlugin
	case from.isPacked() && tool != "" && tool != byHelm:
		r.workspace.Omit(app.definition, tool, "%s takes %s by %s, and not as a chart", app.definition, source.WithoutPassword(from.RepoURL), tool)
		return nil, nil
	case from.isPacked():
		if into.Chart, err = r.packedChart(app, from); into.Chart.IsOnDisk() && checkout.IsChart(into.Chart.Ref.Chart) {
			root, folder = into.Chart.Ref.Chart, into.Chart.Ref.Chart
		}
	default:
		root, err = r.workspace.Repository(ctx, from.git(), from.Path)
		if _, absent := errors.AsType[*checkout.Absent](err); absent && tool == byHelm {
			into.Chart, err = release.Elsewhere(from.git(), from.Path, err), nil
			break
		} else if absent && tool != "" {
			r.workspace.Omit(app.definition, tool, "a source of %s is not searched for Applications and charts, since %v", app.definition, err)
			return nil, nil
		}
		if err == nil {
			folder, err = checkout.Join(root, root, from.Path)
		}
		if err == nil {
			from, err = r.overridden(from, folder, app.instanceName)
		}
		if err == nil {
			tool, err = from.tool()
		}
		if err != nil {
			return nil, err
		}
		if tool = cmp.Or(tool, detectedTool(folder)); tool != byHelm {
			return r.manifests(ctx, diskSource{app: app, from: from, root: root, folder: folder}, tool)
		}
		into.Chart, err = release.OnDisk(r.workspace, root, from.Path)
	}
	if err == nil {
		err = r.helm(ctx, diskSource{app: app, from: from, root: root, folder: folder}, into)
	}
	if err != nil || !r.mayRenderApplications(ctx, into.Deployment) {
		return nil, err
	}
	objects, deploys, err := r.Render(ctx, into.Deployment, app.definition)
	r.objects = append(r.objects, objects...)
	if err == nil && !deploys {
		into.Chart = release.Chart{}
	}
	return objects, err
}

// packedChart is one in a Helm repository, or in a registry, whose URL may lack a scheme.
func (r *resolver) packedChart(app application, from appSource) (release.Chart, error) {
	if from.isArtifact() {
		if from.Chart != "" && from.Chart != path.Base(from.RepoURL) {
			r.workspace.Note("Warning: %s: Argo CD ignores chart beside a repoURL that starts with oci://. Put the chart's name in the URL, or drop oci://.", app.definition)
		}
		from.Chart = ""
	}
	if folder, mapped := r.workspace.MappedFolder("", from.RepoURL); mapped && checkout.IsChart(folder) {
		return release.OnDisk(r.workspace, folder, ".")
	} else if mapped {
		return release.OnDisk(r.workspace, folder, from.Chart)
	}
	ref := source.Ref{Chart: from.Chart, Repo: from.RepoURL, Version: from.TargetRevision}
	if ref.Version == "HEAD" {
		ref.Version = ""
	}
	address, hasScheme := strings.CutPrefix(strings.TrimSuffix(from.RepoURL, "/"), "oci://")
	if !hasScheme && strings.Contains(address, "://") {
		return release.Remote(ref), nil
	}
	if ref.Chart, ref.Repo = "oci://"+path.Join(address, from.Chart), ""; strings.HasPrefix(ref.Version, "sha256:") || ref.Version == "latest" {
		ref.Tag, ref.Version = ref.Version, ""
	}
	return release.Remote(ref), nil
}

// overridden lays over a source the files that Argo CD Image Updater and others write beside it.
func (r *resolver) overridden(from appSource, folder, application string) (appSource, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + application + ".yaml"} {
		file := filepath.Join(folder, name)
		if !checkout.IsFile(file) {
			continue
		}
		if err := r.workspace.CheckSource(file); err != nil {
			return from, err
		}
		patch, err := r.workspace.Text(file)
		if err == nil {
			patch, err = yaml.YAMLToJSON(patch)
		}
		data, _ := json.Marshal(from) // it was JSON before
		if err == nil {
			data, err = jsonpatch.MergePatch(data, patch)
		}
		var patched appSource
		if err == nil {
			err = checkout.Decode(json.RawMessage(data), &patched)
		}
		if err != nil {
			return from, fmt.Errorf("%s: %w", r.workspace.Show(file), err)
		}
		from.Helm, from.Kustomize, from.Plugin, from.Directory = patched.Helm, patched.Kustomize, patched.Plugin, patched.Directory
	}
	return from, nil
}

// settings are the fields that an engine is given. None of them can name a cluster or a source.
func settings(app application, helmOptions map[string]any, skipHooks bool) json.RawMessage {
	spec, _ := app.definition.Object["spec"].(map[string]any)
	spec = maps.Clone(spec)
	delete(spec, "source")
	if helm := release.Pick(helmOptions, "skipCrds", "skipTests", "skipSchemaValidation", "kubeVersion", "apiVersions"); helm != nil {
		spec["source"] = map[string]any{"helm": helm}
	}
	if skipHooks {
		spec["skipHooks"] = true
	}
	if options := app.definition.GetAnnotations()[argoapi.CompareOptions]; options != "" {
		spec["compareOptions"] = options
	}
	return release.Pick(spec, "syncPolicy", "ignoreDifferences", "source", "skipHooks", "compareOptions")
}
