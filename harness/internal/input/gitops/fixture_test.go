package gitops

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

const thisRepository = "https://git.example.test/team/fleet.git"

type files map[string]string

// repository is a folder of files, and what it is read with.
type repository struct {
	*WithT
	t         *testing.T
	workspace *checkout.Workspace
	options   Options
}

func write(t *testing.T, all files) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, text := range all {
		file := filepath.Join(root, name)
		if filepath.Base(name) == "Chart.yaml" && text == "" {
			text = fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0}", filepath.Base(filepath.Dir(file)))
		}
		NewWithT(t).Expect(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600))).To(Succeed())
	}
	return root
}

func open(t *testing.T, all files) *repository {
	t.Setenv("HELM_CONFIG_HOME", t.TempDir())
	return &repository{
		WithT: NewWithT(t), t: t, workspace: &checkout.Workspace{Root: write(t, all), Remotes: []string{"git@git.example.test:team/fleet"}, Scratch: t.TempDir()},
		options: Options{ArgoCD: argocd.Options{Loader: source.NewLoader(source.Options{}), Capabilities: chart.Capabilities{Kubernetes: "v1.34.0"}}},
	}
}

func (r *repository) read(path string) *Found {
	r.t.Helper()
	r.options.Path = filepath.Join(r.workspace.Root, path)
	found, err := Read(r.t.Context(), r.workspace, r.options)
	r.Expect(err).NotTo(HaveOccurred())
	return found
}

// list gives each release as "name: namespace/release chart values", or as "name: problem".
func (r *repository) list() (lines []string) {
	r.t.Helper()
	for _, one := range r.read(".").Releases {
		if one.Problem != nil {
			lines = append(lines, fmt.Sprintf("%s: %v", one.Name, one.Problem))
		} else {
			lines = append(lines, fmt.Sprintf("%s: %s/%s %s %s", one.Name, one.Namespace, one.ReleaseName, one.Chart.Shown, r.values(one)))
		}
	}
	return lines
}

// values fetches nothing: an empty chart stands for one that is not on disk.
func (r *repository) values(one *release.Release) string {
	d := one.Deployment
	if !d.Chart.IsOnDisk() {
		d.Chart = release.Chart{Ref: source.Ref{Chart: write(r.t, files{"Chart.yaml": "{apiVersion: v2, name: any, version: 1.0.0}"})}}
	}
	loaded, err := d.Load(r.t.Context(), r.options.ArgoCD.Loader)
	r.Expect(err).NotTo(HaveOccurred())
	text, err := json.Marshal(loaded.Values)
	r.Expect(err).NotTo(HaveOccurred())
	return strings.ReplaceAll(string(text), `"`, "")
}

// object writes one document. Its name may be namespace/name.
func object(apiVersion, kind, name, body string) string {
	metadata := fmt.Sprintf("name: %q", name)
	if namespace, own, found := strings.Cut(name, "/"); found {
		metadata = fmt.Sprintf("name: %q, namespace: %s", own, namespace)
	}
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, body)
}

func helmRelease(name, spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "spec: {"+spec+"}")
}

func kustomization(name, spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {sourceRef: {kind: GitRepository, name: flux-system}, "+spec+"}")
}

func fluxSource(kind, name, spec string) string {
	return object("source.toolkit.fluxcd.io/v1", kind, name, "spec: {"+spec+"}")
}

func application(name, spec string) string {
	return object("argoproj.io/v1alpha1", "Application", name, "spec: {destination: {server: 'https://cluster.example.test', namespace: ns}, "+spec+"}")
}
