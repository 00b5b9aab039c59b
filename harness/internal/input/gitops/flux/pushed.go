package flux

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

var (
	// pushCommand matches flux push artifact, with its arguments, in a text whose continued lines are joined.
	pushCommand  = regexp.MustCompile(`flux\)? +push +artifact\b.*`)
	pushedTo     = regexp.MustCompile(`oci://[^\s"']+`)
	pushedFolder = regexp.MustCompile(`(?:--path|\s-f)[= ]+["']?([^\s"']+)`)
	// ciVariable matches what a workflow, a shell or make fills in.
	ciVariable = regexp.MustCompile(`\$\{\{.*?\}\}|\$\{.*?\}|\$\(.*?\)|\$\w+`)
)

// pushedAs finds the folder that the repository's CI or scripts push to an address. The address's last name must be written out there.
func (c *cluster) pushedAs(url string) (folder, file string) {
	w := c.workspace
	for _, pattern := range []string{".github/workflows/*", ".forgejo/workflows/*", ".gitlab-ci.yml", "Makefile", "Taskfile.y*ml", "scripts/*", "hack/*"} {
		files, _ := filepath.Glob(filepath.Join(w.Root, pattern)) // the patterns are sound
		for _, file := range files {
			text := ciVariable.ReplaceAllString(strings.ReplaceAll(string(w.Raw(file)), "\\\n", " "), "*")
			for _, command := range pushCommand.FindAllString(text, -1) {
				written := pushedFolder.FindStringSubmatch(command)
				if written == nil || !standsFor(pushedTo.FindString(command), url) {
					continue
				}
				if folder, err := checkout.Join(w.Root, w.Root, written[1]); err == nil {
					return folder, file
				}
			}
		}
	}
	return "", ""
}

// standsFor compares an address that has a tag, and a star for each variable, with a repository's.
func standsFor(written, url string) bool {
	above, last := path.Split(written)
	last, _, _ = strings.Cut(last, ":")
	pattern := strings.ReplaceAll(regexp.QuoteMeta(above), `\*`, ".*") + regexp.QuoteMeta(last)
	return written != "" && regexp.MustCompile("(?i)^"+pattern+"$").MatchString(url)
}
