package argocd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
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

// revision stands for the commit that Argo CD would have checked out, which the working tree does not have yet.
const revision = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in Argo CD's build environment.
func (s diskSource) expand(text string) string {
	values := map[string]string{
		"$": "$", "ARGOCD_APP_NAME": s.app.instanceName, "ARGOCD_APP_NAMESPACE": s.app.Destination.Namespace, "ARGOCD_APP_PROJECT_NAME": s.app.Project,
		"ARGOCD_APP_REVISION": revision, "ARGOCD_APP_REVISION_SHORT": revision[:7], "ARGOCD_APP_REVISION_SHORT_8": revision[:8],
		"ARGOCD_APP_SOURCE_REPO_URL": s.from.RepoURL, "ARGOCD_APP_SOURCE_PATH": s.from.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": s.from.TargetRevision,
	}
	return os.Expand(text, func(name string) string { return values[name] })
}

func (r *resolver) helm(ctx context.Context, s diskSource, into *release.Release) error {
	var options helmOptions
	if err := checkout.Decode(s.from.Helm, &options); err != nil {
		return fmt.Errorf("helm: %w", err)
	}
	into.ReleaseName, into.Namespace = cmp.Or(options.ReleaseName, s.app.definition.GetName()), cmp.Or(options.Namespace, s.app.Destination.Namespace)
	into.Settings.Application, into.SkipSchema = settings(s.app, s.from.Helm, false), options.SkipSchemaValidation
	var err error
	if into.Values, err = r.valueFiles(ctx, s, options); err != nil {
		return fmt.Errorf("valueFiles: %w", err)
	}
	// Argo CD reads values only if there is no valuesObject.
	if options.ValuesObject == nil {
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

func (r *resolver) fileParameter(ctx context.Context, s diskSource, name string) (release.Parameter, error) {
	file, err := r.locate(ctx, s, name)
	if file == "" {
		return release.Parameter{As: release.FileInChart, Value: s.expand(name)}, err
	}
	content, err := os.ReadFile(file)
	return release.Parameter{As: release.Content, Value: string(content)}, err
}

// locate gives the file on disk that a name stands for. With no error, it is empty for a file of a chart that has yet to be fetched.
func (r *resolver) locate(ctx context.Context, s diskSource, name string) (string, error) {
	at, err := r.place(ctx, s, name)
	if err != nil || at.root == "" {
		return "", err
	}
	file, err := checkout.Join(at.root, at.folder, at.path)
	if err == nil {
		r.workspace.Use(file)
	}
	return file, err
}

// relativePath is a path from a folder of a repository. root and folder are empty for a chart that has yet to be fetched.
type relativePath struct{ root, folder, path string }

func (r *resolver) place(ctx context.Context, s diskSource, name string) (relativePath, error) {
	first, rest, _ := strings.Cut(name, "/")
	at := slices.IndexFunc(s.app.sources, func(other appSource) bool { return other.Ref != "" && "$"+other.Ref == first })
	switch {
	case at >= 0:
		root, err := r.workspace.Repository(ctx, s.app.sources[at].git(), "")
		if err != nil {
			// A repository with no remote is known by the files that it has.
			root, err = r.workspace.Repository(ctx, s.app.sources[at].git(), fixedPart(s.expand(rest)))
		}
		return relativePath{root, root, s.expand(rest)}, err
	case strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_"):
		return relativePath{}, fmt.Errorf("%s: no source has the ref %s", name, first[1:])
	}
	return relativePath{s.root, s.folder, s.expand(name)}, nil
}
