package checkout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// content follows no link out of a repository.
func (w *Workspace) content(file string) ([]byte, error) {
	if err := gitrepo.CheckLinks(file); err != nil {
		return nil, err
	}
	if !IsFile(file) {
		return nil, missing("file " + w.Show(file))
	}
	return yamlfile.ReadFile(file)
}

// Raw is as much of a file's text as can be had, to search in. Unlike Text it takes any encoding and any size, and keeps every line.
func (w *Workspace) Raw(file string) []byte {
	data, _ := w.content(file) // Text says why not
	if text, err := yamlfile.UTF8(file, data); err == nil {
		return text
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}

// Text reads a file as UTF-8, with placeholders for what SOPS has encrypted. Any parser may be given it.
func (w *Workspace) Text(file string) ([]byte, error) {
	data, err := w.content(file)
	if err != nil {
		return nil, err
	}
	if len(data) > yamlfile.MaxBytes {
		return nil, yamlfile.Problem{File: w.Show(file), Err: fmt.Errorf("it is larger than the limit of %d MiB", yamlfile.MaxBytes>>20)}
	}
	if data, err = yamlfile.UTF8(w.Show(file), data); err != nil {
		return nil, err
	}
	if err := yamlfile.CheckAliases(w.Show(file), data); err != nil {
		return nil, err
	}
	return withoutSOPS(file, data), nil
}

// Mentions lists the kinds that a file seems to hold objects of, whether or not it parses.
func (w *Workspace) Mentions(file string) []*schema.Kind {
	return schema.Mentioned(string(w.Raw(file)))
}

// MayDefine reports whether a file, which may be a template, seems to hold an object that leads to releases.
func (w *Workspace) MayDefine(file string) bool {
	return slices.ContainsFunc(w.Mentions(file), (*schema.Kind).LeadsToReleases)
}

// Read gives the Kubernetes objects of a file, and says whether it holds other documents too.
// A document that is meant to be of a kind that seatrial reads counts as an object, whatever it lacks.
func (w *Workspace) Read(file string) (objects []Object, others bool, err error) {
	documents, err := w.documents(file)
	if err != nil {
		return nil, false, err
	}
	for i := 0; i < len(documents); i++ {
		tree, _ := documents[i].(map[string]any)
		if items, isList := documents[i].([]any); isList && slices.ContainsFunc(items, leadsToReleases) {
			return nil, false, yamlfile.Problem{File: w.Show(file), Line: LineOf(w.Raw(file), `^\s*[-\[]($|[^-])`), Err: errList}
		}
		object := Object{Unstructured: unstructured.Unstructured{Object: tree}, File: w.Origin(file)}
		items, _ := tree["items"].([]any)
		switch _, hasItems := tree["items"]; {
		case hasItems && strings.HasSuffix(object.GetKind(), "List"):
			documents = append(documents, items...)
		case object.GetKind() != "" && object.GetName() != "", object.Meant() != nil:
			objects = append(objects, object)
		default:
			others = true
		}
	}
	return objects, others, w.checkKeys(file, documents)
}

func leadsToReleases(document any) bool {
	tree, _ := document.(map[string]any)
	kind := schema.Identify(tree)
	return kind != nil && kind.LeadsToReleases()
}

func (w *Workspace) documents(file string) ([]any, error) {
	text, err := w.Text(file)
	if err != nil {
		return nil, err
	}
	documents, err := split(text)
	if err == nil {
		return documents, nil
	}
	// These count lines from the start of the file, and quote no value.
	if err := yamlfile.CheckSyntax(w.Show(file), text); err != nil {
		return nil, err
	}
	_, explained := yamlfile.Parse(w.Show(file), text)
	if placeholder := LineOf(text, `(:|-) +\{\{`); placeholder > 0 && strings.Contains(err.Error(), "invalid map key") {
		explained = yamlfile.Problem{File: w.Show(file), Line: placeholder, Err: errUnquoted}
	}
	return nil, cmp.Or[error](explained, yamlfile.Problem{File: w.Show(file), Err: err})
}

// checkKeys refuses a key that a definition's file has twice, as after a missing ---. The later would hide the earlier.
func (w *Workspace) checkKeys(file string, documents []any) error {
	if len(documents) == 0 || !w.MayDefine(file) {
		return nil
	}
	text, name, line := w.Raw(file), w.Show(file), 0
	for _, part := range parts(text) {
		if _, err := yamlfile.Parse(name, part); err != nil && len(schema.Mentioned(string(part))) > 0 {
			// The blank lines make the numbers those of the file.
			_, err = yamlfile.Parse(name, append(bytes.Repeat([]byte("\n"), line), part...))
			return err
		}
		line += bytes.Count(part, []byte("\n"))
	}
	return nil
}

var (
	errList     = errors.New("a document must be one object, and not a list: put --- between the objects")
	errUnquoted = errors.New("quote a text that starts with {{")
	separator   = regexp.MustCompile(`(?m)^---(\s|$)`)
)

// parts cuts a text before each ---.
func parts(text []byte) (all [][]byte) {
	start := 0
	for _, at := range separator.FindAllIndex(text, -1) {
		all, start = append(all, text[start:at[0]]), at[0]
	}
	return append(all, text[start:])
}

// split gives the documents that are not empty.
func split(text []byte) (documents []any, err error) {
	for _, part := range parts(text) {
		var document any
		if err := yaml.Unmarshal(part, &document); err != nil {
			return nil, err
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
	return documents, nil
}
