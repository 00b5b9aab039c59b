package checkout

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	securefs "github.com/fluxcd/pkg/kustomize/filesys"
	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// buildFS is the disk as kustomize sees it: with one generated file, no ciphertext, and only the remote bases that are allowed.
type buildFS struct {
	filesys.FileSystem
	workspace *Workspace
	root      string
	// generated is the text of the file top, once it has been made.
	top           string
	generated     []byte
	withoutCharts bool
	trail         []string
	// downloads holds remote files under the local names that they were given.
	downloads map[string]download

	read      []string
	ownSchema bool
	// refusal is kept since kustomize takes any error in reading a file for its absence.
	refusal error
}

func (f *buildFS) ReadFile(file string) ([]byte, error) {
	if file == f.top && f.generated != nil {
		return f.generated, nil
	}
	if fetched, found := f.downloads[file]; found {
		return fetched.data, nil
	}
	if err := f.checkInside(file); err != nil {
		f.refusal = cmp.Or(f.refusal, err)
		return nil, err
	}
	data, err := f.FileSystem.ReadFile(file)
	if _, isOutside := errors.AsType[*securefs.ConstraintError](err); isOutside {
		written, _ := filepath.Rel(f.root, file) // both are absolute
		f.refusal = cmp.Or[error](f.refusal, &gitrepo.OutsideError{Subject: written})
	}
	if err != nil {
		return nil, err
	}
	f.workspace.Use(file)
	f.read = append(f.read, f.workspace.Origin(file))
	data, err = f.prepared(file, data)
	f.refusal = cmp.Or(f.refusal, err)
	return data, err
}

// checkInside adds to the secure file system, which lets .git pass. That one judges a file outside the root, such as a clone's.
func (f *buildFS) checkInside(file string) error {
	if !Within(f.root, file) {
		return gitrepo.CheckLinks(file)
	}
	return gitrepo.Boundary(f.root).Check(file, f.workspace.Show(file))
}

func (f *buildFS) prepared(file string, data []byte) ([]byte, error) {
	w, isKustomization := f.workspace, IsKustomizationFile(file)
	// A generator may be given a binary file.
	text, notText := yamlfile.UTF8(file, data)
	if notText != nil {
		text = data
	}
	if err := yamlfile.CheckAliases(w.Show(file), text); err != nil {
		return nil, err
	}
	if notText == nil && (IsYAML(file) || isKustomization || encrypted.Match(data)) {
		data = withoutSOPS(file, text)
	}
	if !isKustomization {
		return f.withoutRemotes(file, data, false)
	}
	// Flux drops an unknown field of the file that it starts from.
	if err := w.CheckKustomization(file, false); err != nil {
		return nil, err
	}
	var tree map[string]any
	if f.withoutCharts && yaml.Unmarshal(data, &tree) == nil && tree["helmCharts"] != nil {
		delete(tree, "helmCharts")
		tree["buildMetadata"] = []string{kustypes.OriginAnnotations} // or else kustomize may refuse it as empty
		data, _ = yaml.Marshal(tree)                                 // it was JSON a moment ago
	}
	return f.withoutRemotes(file, data, true)
}

// mistake looks for the cause of a build that failed, since kustomize names no line. It is nil if it finds none.
func (f *buildFS) mistake(folder string) error {
	w := f.workspace
	for i, file := range slices.Backward(f.read) {
		var err error
		switch isLast := i == len(f.read)-1; {
		case IsKustomizationFile(file):
			err = w.CheckKustomization(file, file != f.top)
		case isLast && IsYAML(file), w.MayDefine(file):
			var objects []Object
			objects, _, err = w.Read(file)
			for _, object := range objects {
				// A patch may lack any field, so that counts only in the file at which kustomize stopped.
				mistakes := slices.DeleteFunc(schema.Check(object.Object), func(m schema.Mistake) bool { return !isLast && m.IsAbsence() })
				err = cmp.Or(err, w.located(object, mistakes))
			}
		}
		if err != nil {
			return err
		}
	}
	return w.Closure(f.root, folder).Mistake
}
