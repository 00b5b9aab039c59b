package request

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// valueFlags spells -f, the --set flags and --crds for a command that makes a run again.
// An argument that cannot be shown or read twice is saved in a private file, and keeps its flag and its place.
func (c *Prepared) valueFlags(isSecret func(string) bool) (flags []string, err error) {
	m := &mover{Prepared: c, isSecret: isSecret}
	for _, file := range c.files {
		name := file.name
		if !canBeReadAgain(name) {
			name = m.save(file.data)
		}
		flags = append(flags, "--values="+asListItem(name))
	}
	for _, s := range c.settings {
		flags = append(flags, s.flagName()+"="+m.setting(s))
	}
	for _, v := range c.variables {
		flags = append(flags, "--gitops-var="+m.variable(v))
	}
	flags = append(flags, m.crdFlags()...)
	return flags, m.err
}

// findSecretInputs covers every trial, since one argument of --set goes to them all, and their commands are printed together.
func findSecretInputs(trials []Trial) (inputs []chart.Scalar) {
	seen := map[string]bool{}
	for _, t := range trials {
		for _, step := range t.Script.Steps {
			if step.Chart == nil {
				continue
			}
			if key := step.Chart.Digest + step.Values.String(); !seen[key] {
				seen[key], inputs = true, append(inputs, step.Inputs().MaybeSent()...)
			}
		}
	}
	return inputs
}

func isAmong(inputs []chart.Scalar, value chart.Scalar) bool {
	return slices.ContainsFunc(inputs, func(input chart.Scalar) bool { return slices.Equal(input.Keys, value.Keys) })
}

func (c *Prepared) canShow(s setting, isSecret func(string) bool) bool {
	switch {
	case s.written != s.text:
		return canBeReadAgain(strings.TrimPrefix(s.written, "@"))
	case strings.ContainsFunc(s.text, unicode.IsControl): // a report would blank them
		return false
	case s.flag == flagSetFile:
		return true
	}
	tree := map[string]any{}
	return s.parse(tree) == nil && !slices.ContainsFunc(chart.Scalars(tree), c.secretIn(tree, isSecret))
}

// secretIn gives the test for the values of a tree that may not be shown.
// A value that looks generated counts whatever it is for, since to keep it in a file costs nothing.
func (c *Prepared) secretIn(tree map[string]any, isSecret func(string) bool) func(chart.Scalar) bool {
	var own redact.Redactor
	own.LearnValues(tree)
	return func(value chart.Scalar) bool {
		return own.Reveals(value.Text) || isSecret(value.Text) || isAmong(c.secretInputs(), value) ||
			redact.HoldsCredential(value.Text) || redact.IsOpaque(value.Text) && !redact.Describes(value.Key())
	}
}

// canBeReadAgain is false for standard input, a pipe, and a URL with a credential.
func canBeReadAgain(name string) bool {
	if strings.Contains(name, "://") {
		return source.WithoutPassword(name) == name
	}
	info, err := os.Stat(name)
	return name != "-" && err == nil && info.Mode().IsRegular() && !strings.HasPrefix(name, "/dev/")
}

// asListItem quotes a name for a flag that splits its argument at commas.
func asListItem(name string) string {
	if !strings.ContainsAny(name, `,"`) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// saving keeps runs that end together from each making a file for the same data.
var saving sync.Mutex

// savePrivately gives the name of a file that holds the data, and that only the user can read.
// It is in the cache, since CI uploads the artifacts folder. Its name is random, since a digest would let a weak password be guessed.
func savePrivately(data []byte) (string, error) {
	saving.Lock()
	defer saving.Unlock()
	folder, err := cache.User("values")
	if err == nil {
		err = os.MkdirAll(string(folder), 0o700)
	}
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(string(folder))
	for _, entry := range entries {
		if held, err := os.ReadFile(folder.Path(entry.Name())); err == nil && bytes.Equal(held, data) {
			return folder.Path(entry.Name()), nil
		}
	}
	file, err := os.CreateTemp(string(folder), "")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Close())
}
