package checkout

import (
	"fmt"
	"os"
	"slices"
)

// Untested is the error for a sound definition that seatrial does not follow, and that may lead to releases.
type Untested string

func (u Untested) Error() string { return string(u) }

// Omission is a part of a definition that is left out, while the rest is followed.
type Omission struct {
	Definition Object
	// Part names what is left out.
	Part   string
	Reason Untested
}

// Omit keeps an omission for the user: the first, of several in one part.
func (w *Workspace) Omit(definition Object, part, format string, args ...any) {
	omission := Omission{definition, part, Untested(fmt.Sprintf(format, args...))}
	if !slices.ContainsFunc(w.taken.Omissions, func(other Omission) bool {
		return other.Part == part && other.Definition.File == definition.File && other.Definition.ID() == definition.ID()
	}) {
		w.taken.Omissions = append(w.taken.Omissions, omission)
	}
}

// OmitIfEmpty is for the folder that a definition applies. Git keeps no empty folder but that of a submodule.
func (w *Workspace) OmitIfEmpty(definition Object, folder string) {
	if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 {
		w.Omit(definition, "path", "%s applies the empty folder %s: if it is a submodule, check it out", definition, w.Show(folder))
	}
}
