// Package yamlfile reads YAML that people wrote, strictly, and knows the line of everything in it.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits, far above any real file.
const (
	MaxBytes = 8 << 20
	MaxDepth = 100
	// MaxNodes counts what an alias stands for at each use.
	MaxNodes = 500_000
)

// Document is one YAML document, with its aliases and merge keys resolved.
type Document struct {
	File string
	root *yaml.Node
}

// Problem is a mistake at a line of a file.
type Problem struct {
	File string
	Line int
	Err  error
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %v", p.File, p.Err)
	}
	return fmt.Sprintf("%s:%d: %v", p.File, p.Line, p.Err)
}

func (p Problem) Unwrap() error { return p.Err }

// ReadFile reads no more of a file than Parse needs to see that it is too large.
func ReadFile(path string) (data []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(io.LimitReader(file, MaxBytes+1))
	return data, errors.Join(err, file.Close())
}

// Parse splits a file into its documents, leaving out empty ones.
func Parse(file string, data []byte) ([]Document, error) {
	if len(data) > MaxBytes {
		return nil, Problem{File: file, Err: fmt.Errorf("the file is larger than the limit of %d MiB", MaxBytes>>20)}
	}
	text, err := UTF8(file, data)
	if err != nil {
		return nil, err
	}
	// The parser builds a whole document before its nodes can be counted.
	if leastEntries(text) > MaxNodes {
		return nil, Problem{File: file, Err: fmt.Errorf("the file has more than the limit of %d entries", MaxNodes)}
	}
	var documents []Document
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	expander := &expander{file: file}
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxProblem(file, text, err)
		}
		root, err := expander.expand(node.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !isNull(root) {
			documents = append(documents, Document{file, root})
		}
	}
}

// UTF8 follows a byte-order mark. Without one nothing says which other encoding a file is in, so it is not guessed.
func UTF8(file string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, Problem{File: file, Err: err}
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, Problem{file, number, errors.New("this is not UTF-8, nor UTF-16 with a byte-order mark: save the file as UTF-8")}
		}
	}
	return text, nil
}

// ReadUTF8 is UTF8 for what read gives.
func ReadUTF8(file string, read func(string) ([]byte, error)) ([]byte, error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	return UTF8(file, data)
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// Path leads to a place in a document, by keys and by indexes written as numbers.
type Path []string

// Problem puts an error at the line of a path, or of as much of it as the document has.
func (d Document) Problem(path Path, err error) Problem {
	return Problem{d.File, d.Line(path), err}
}

// Line is that of a path, or of as much of it as the document has.
func (d Document) Line(path Path) int {
	_, line := d.follow(path)
	return line
}

// Lookup gives the text at a path. It is empty for a mapping or a list.
func (d Document) Lookup(path Path) (text string, found bool) {
	node, _ := d.follow(path)
	if node == nil {
		return "", false
	}
	return node.Value, true
}

// follow gives no node if the document has only a part of the path.
func (d Document) follow(path Path) (node *yaml.Node, line int) {
	node, line = d.root, d.root.Line
	for _, step := range path {
		var next *yaml.Node
		if i, err := strconv.Atoi(step); node.Kind == yaml.SequenceNode && err == nil && i >= 0 && i < len(node.Content) {
			next, line = node.Content[i], node.Content[i].Line
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if key := node.Content[i]; key.Value == step {
				next, line = node.Content[i+1], key.Line
			}
		}
		if node = next; node == nil {
			break
		}
	}
	return node, line
}

// Find gives the path of a folder's file of that name, in any letter case and with .yaml or .yml. It is empty if there is none.
func Find(folder, name string) (string, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var found []string
	for _, entry := range entries {
		if own := strings.ToLower(entry.Name()); own == name || own == strings.TrimSuffix(name, ".yaml")+".yml" {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("there are both %s, and only one can hold: remove the other", strings.Join(found, " and "))
	}
	return strings.Join(found, ""), err
}
