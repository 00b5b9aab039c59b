package gitrepo

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// gitFolder counts as outside its repository: no commit holds it, and its config may hold a token.
const gitFolder = ".git"

// maxLinks is more than any system follows in one path.
const maxLinks = 255

// OutsideError is the refusal of something in a repository that leads out of it. It tells nothing of what is there.
type OutsideError struct {
	// Subject is what leads out, such as "the link charts/app/note.txt".
	Subject string
}

func (o *OutsideError) Error() string {
	return o.Subject + " leads out of the repository, so seatrial does not follow it"
}

// Boundary is the real path of a work tree, a clone or an Export. It is empty for what no repository holds, and then holds everything.
type Boundary string

// BoundaryOf finds the repository in which a file or a folder really is. A submodule belongs to its superproject. It does not run git.
func BoundaryOf(path string) Boundary { return boundaryAround(Follow(path).Target) }

func boundaryAround(resolved string) Boundary {
	var root string
	for folder := resolved; ; folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, gitFolder)); err == nil {
			if root != "" && !listsSubmodule(folder, root) {
				break
			}
			root = folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return Boundary(root)
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

func listsSubmodule(superproject, folder string) bool {
	file := filepath.Join(superproject, ".gitmodules")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(file)
	return slices.ContainsFunc(submodulePath.FindAllStringSubmatch(string(text), -1), func(match []string) bool {
		return filepath.Join(superproject, match[1]) == folder
	})
}

// Check refuses a path that a file of the repository names, if it leads out by a link, by .. or by being absolute.
// The path need not exist. Subject says what names it, as in "the dependency file://../db".
func (b Boundary) Check(path, subject string) error {
	route := Follow(path)
	if err := route.checkLinks(); err != nil {
		return err
	}
	if !b.holds(route.Target) {
		return &OutsideError{subject}
	}
	return nil
}

func (b Boundary) holds(resolved string) bool {
	if b == "" {
		return true
	}
	within, err := filepath.Rel(string(b), resolved)
	isGit := func(name string) bool { return strings.EqualFold(name, gitFolder) }
	return err == nil && filepath.IsLocal(within) && !slices.ContainsFunc(strings.Split(within, string(filepath.Separator)), isGit)
}

// CheckLinks refuses a path on which a link leads out of the repository that holds that link. The path need not exist.
// It suits a path that the user gave, or that a walk found. For one that a file names, use Boundary.Check.
func CheckLinks(path string) error { return Follow(path).checkLinks() }

// ReadFile is os.ReadFile after CheckLinks.
func ReadFile(path string) ([]byte, error) {
	if err := CheckLinks(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Route is the way that the system takes along a path. Its paths are absolute, and have no link among their folders.
type Route struct {
	Links  []string
	Target string
}

// Follow resolves a path. Unlike filepath.EvalSymlinks it lists the links, and goes on where nothing exists.
func Follow(path string) Route {
	const separator = string(filepath.Separator)
	route := Route{Target: separator}
	if !filepath.IsAbs(path) {
		// The links that lead to the working directory are the user's own.
		here, _ := os.Getwd()
		route.Target, _ = filepath.EvalSymlinks(here)
	}
	for pending := strings.Split(path, separator); len(pending) > 0; {
		next := filepath.Join(route.Target, pending[0])
		pending = pending[1:]
		written, err := os.Readlink(next)
		if err != nil || len(route.Links) == maxLinks {
			route.Target = next
			continue
		}
		if filepath.IsAbs(written) {
			route.Target = separator
		}
		route.Links = append(route.Links, next)
		pending = append(strings.Split(written, separator), pending...)
	}
	return route
}

func (r Route) checkLinks() error {
	// From the end, so that of a chain it names the link that leaves.
	for _, link := range slices.Backward(r.Links) {
		boundary := boundaryAround(filepath.Dir(link))
		if !boundary.holds(r.Target) {
			within, _ := filepath.Rel(string(boundary), link) // both are absolute
			return &OutsideError{fmt.Sprint("the link ", filepath.ToSlash(within), boundary.reachedBy(r.Links[0], link))}
		}
	}
	return nil
}

// reachedBy names the first link of a chain, if the repository holds it too.
func (b Boundary) reachedBy(first, link string) string {
	if first == link || !b.holds(first) {
		return ""
	}
	within, _ := filepath.Rel(string(b), first)
	return ", reached by " + filepath.ToSlash(within) + ","
}
