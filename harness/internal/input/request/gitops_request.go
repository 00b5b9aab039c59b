package request

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// GitOps is the part of a request that takes releases from a repository. Each field is the flag that its tag names.
type GitOps struct {
	Path    string   `flag:"gitops" help:"Take the releases that the Flux or Argo CD objects in this file or folder define. Each runs on its own engine; --engines adds others."`
	Sources []string `flag:"gitops-source" whole:"true" help:"Read a source from a local folder, given as URL=FOLDER. A Flux source's name may stand for its URL. You can repeat this flag."`
	Fetch   bool     `flag:"gitops-fetch" help:"Clone the other Git repositories, and fetch the remote kustomize bases, that the definitions name."`
	Vars    []string `flag:"gitops-var" whole:"true" help:"Give a variable of Flux's postBuild that the repository lacks or encrypts, as NAME=VALUE. @FILE reads the argument from a file. You can repeat this flag."`
	Cluster string   `flag:"gitops-cluster" help:"Read the name, labels and annotations of the cluster for ApplicationSets' cluster generators from this file."`
	Values  []string `flag:"gitops-values" help:"Render the chart that --gitops names, whose templates are Applications, with this values file. You can repeat this flag."`
}

// validateGitOps refuses the flags that need --gitops without it, and those that choose a chart with it.
func (r *Request) validateGitOps() error {
	g := r.GitOps
	switch {
	case g.Path == "" && (g.Fetch || g.Cluster != "" || len(g.Sources)+len(g.Vars)+len(g.Values) > 0):
		return errors.New("--gitops-source, --gitops-fetch, --gitops-var, --gitops-cluster and --gitops-values need --gitops")
	case g.Path != "" && (len(r.Charts)+len(r.AllEnginesFor) > 0 || r.Repo+r.Version+r.Release != ""):
		return errors.New("--gitops takes each chart and name from its definition, so it cannot go with a CHART, --repo, --version, --release or --all-engines-for")
	}
	return nil
}

// variable is one argument of --gitops-var.
type variable struct {
	// written differs from name=value if it is @FILE, which stands for the file's content.
	written, name, value string
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// variables quotes no argument in an error, since it may be a password.
func (g GitOps) variables() (all []variable, err error) {
	for i, argument := range g.Vars {
		text := argument
		if file, isFile := strings.CutPrefix(argument, "@"); isFile {
			data, err := yamlfile.ReadUTF8(file, os.ReadFile)
			if err != nil {
				return nil, fmt.Errorf("--gitops-var: %w", err)
			}
			text = strings.TrimRight(string(data), "\r\n")
		}
		name, value, found := strings.Cut(text, "=")
		if !found || !variableName.MatchString(name) {
			return nil, fmt.Errorf("--gitops-var number %d must be NAME=VALUE, with a name of letters, digits and _", i+1)
		}
		all = append(all, variable{argument, name, value})
	}
	return all, nil
}

// folders gives those of --gitops-source, by URL or name.
func (g GitOps) folders() (map[string]string, error) {
	folders := map[string]string{}
	for _, argument := range g.Sources {
		name, folder, _ := strings.Cut(argument, "=")
		if name == "" || folder == "" {
			return nil, fmt.Errorf("--gitops-source %s must be URL=FOLDER", source.WithoutPassword(name))
		}
		whole, err := realPath(folder)
		if err != nil {
			return nil, fmt.Errorf("--gitops-source %s: %w", folder, err)
		}
		folders[name] = whole
	}
	return folders, nil
}

// realPath is absolute, and has no link in it. It follows none out of a repository.
func realPath(path string) (string, error) {
	if err := gitrepo.CheckLinks(path); err != nil {
		return "", err
	}
	whole, err := filepath.Abs(path)
	if err == nil {
		whole, err = filepath.EvalSymlinks(whole)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("there is no such file or folder")
	}
	return whole, err
}
