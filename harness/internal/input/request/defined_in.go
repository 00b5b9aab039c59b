package request

import (
	"path"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/runner/batch"
)

// definedIn is the user's file that comes nearest to defining a subject's release, named as batch.FolderOf does. It is empty if there is none.
func (c *Check) definedIn(s *subject) string {
	candidates := []string{s.ref.Chart}
	if s.defined != nil {
		candidates = []string{s.defined.Definition.File}
	}
	candidates = append(candidates, c.request.ValuesFiles...)
	for _, file := range append(candidates, c.config.File, c.ct.file) {
		named := path.Join(batch.FolderOf(filepath.Dir(file)), filepath.Base(file))
		if onDisk(file) && batch.FolderOf(file) == "" && filepath.IsLocal(named) {
			return named
		}
	}
	return ""
}
