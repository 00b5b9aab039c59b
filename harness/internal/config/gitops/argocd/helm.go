package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/config/gitops/release"
)

// helmOptions is a source's helm field.
type helmOptions struct {
	ReleaseName, Namespace  string
	ValueFiles              []string
	IgnoreMissingValueFiles bool
	Values                  string
	ValuesObject            map[string]any
	Parameters              []struct {
		Name, Value string
		ForceString bool
	}
	FileParameters       []struct{ Name, Path string }
	SkipSchemaValidation bool
}

// helmSource is a source that is a chart. root and folder are empty unless the chart is on disk.
type helmSource struct {
	app          application
	from         appSource
	root, folder string
}

// revision stands for the commit that Argo CD would have checked out, which the working tree does not have yet.
const revision = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in Argo CD's build environment.
func (s helmSource) expand(text string) string {
	values := map[string]string{
		"$": "$", "ARGOCD_APP_NAME": s.app.definition.GetName(), "ARGOCD_APP_NAMESPACE": s.app.Destination.Namespace, "ARGOCD_APP_PROJECT_NAME": s.app.Project,
		"ARGOCD_APP_REVISION": revision, "ARGOCD_APP_REVISION_SHORT": revision[:7], "ARGOCD_APP_REVISION_SHORT_8": revision[:8],
		"ARGOCD_APP_SOURCE_REPO_URL": s.from.RepoURL, "ARGOCD_APP_SOURCE_PATH": s.from.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": s.from.TargetRevision,
	}
	return os.Expand(text, func(name string) string { return values[name] })
}

func (r *resolver) helm(ctx context.Context, s helmSource, into *release.Release) error {
	var options helmOptions
	if err := checkout.Decode(s.from.Helm, &options); err != nil {
		return fmt.Errorf("helm: %w", err)
	}
	into.ReleaseName, into.Namespace = cmp.Or(options.ReleaseName, s.app.definition.GetName()), cmp.Or(options.Namespace, s.app.Destination.Namespace)
	into.Settings.Application, into.SkipSchema = settings(s.app, s.from), options.SkipSchemaValidation
	for _, name := range options.ValueFiles {
		layer, err := r.valueFile(ctx, s, name)
		if errors.Is(err, fs.ErrNotExist) && options.IgnoreMissingValueFiles {
			continue
		}
		if err != nil {
			return fmt.Errorf("valueFiles: %w%s", err, r.clusterHint(unreplaced.FindString(name)))
		}
		layer.Optional = options.IgnoreMissingValueFiles && layer.InChart != ""
		into.Values = append(into.Values, layer)
	}
	// Argo CD reads values only if there is no valuesObject.
	if options.ValuesObject == nil {
		var err error
		if options.ValuesObject, err = chart.ReadValuesFile("helm.values", []byte(options.Values)); err != nil {
			return err
		}
	} else if strings.TrimSpace(options.Values) != "" {
		into.Notes = append(into.Notes, "it has both values and valuesObject, and Argo CD reads only valuesObject")
	}
	into.Values = append(into.Values, release.Values{Tree: options.ValuesObject})
	for _, given := range options.Parameters {
		parameter := release.Parameter{Name: given.Name, Value: s.expand(given.Value)}
		if given.ForceString {
			parameter.As = release.String
		}
		into.Parameters = append(into.Parameters, parameter)
	}
	for _, given := range options.FileParameters {
		parameter, err := r.fileParameter(ctx, s, given.Path)
		if err != nil {
			return fmt.Errorf("fileParameters: %w", err)
		}
		parameter.Name = given.Name
		into.Parameters = append(into.Parameters, parameter)
	}
	return nil
}

func (r *resolver) valueFile(ctx context.Context, s helmSource, name string) (release.Values, error) {
	// helm-secrets would decrypt the file. It is read with placeholders.
	if scheme, rest, _ := strings.Cut(name, "://"); strings.HasPrefix(scheme, "secrets") && rest != "" {
		name = rest[strings.LastIndex(rest, "?")+1:]
	} else if scheme == "http" || scheme == "https" {
		return release.Values{URL: s.expand(name)}, nil
	} else if rest != "" {
		return release.Values{}, fmt.Errorf("%s:// needs a plugin of Helm", scheme)
	}
	file, err := r.locate(ctx, s, name)
	if file == "" {
		return release.Values{InChart: s.expand(name)}, err
	}
	return release.ReadValues(r.workspace, file)
}

func (r *resolver) fileParameter(ctx context.Context, s helmSource, name string) (release.Parameter, error) {
	file, err := r.locate(ctx, s, name)
	if file == "" {
		return release.Parameter{As: release.FileInChart, Value: s.expand(name)}, err
	}
	content, err := os.ReadFile(file)
	return release.Parameter{As: release.Content, Value: string(content)}, err
}

// locate gives the file on disk that a name stands for. With no error, it is empty for a file of a chart that has yet to be fetched.
func (r *resolver) locate(ctx context.Context, s helmSource, name string) (file string, err error) {
	first, rest, _ := strings.Cut(name, "/")
	at := slices.IndexFunc(s.app.Sources, func(other appSource) bool { return other.Ref != "" && "$"+other.Ref == first })
	switch {
	case at >= 0:
		var root string
		if root, err = r.workspace.Repository(ctx, s.app.Sources[at].git(), ""); err != nil {
			// A repository with no remote is known by the files that it has.
			root, err = r.workspace.Repository(ctx, s.app.Sources[at].git(), s.expand(rest))
		}
		if err == nil {
			file, err = checkout.Join(root, root, s.expand(rest))
		}
	case strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_"):
		err = fmt.Errorf("%s: no source has the ref %s", name, first[1:])
	case s.folder != "":
		file, err = checkout.Join(s.root, s.folder, s.expand(name))
	}
	if file != "" {
		r.workspace.Use(file)
	}
	return file, err
}
