package yamlfile

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// MaxAliased is how many entries the aliases of a file may stand for. Their text may come to MaxBytes.
const MaxAliased = 100_000

var errAliases = fmt.Errorf("its aliases stand for more than the limit of %d entries or %d MiB, or an anchor holds itself", MaxAliased, MaxBytes>>20)

// JSON may write the & of an anchor in a text as an escape.
var anchorMark, aliasMark = regexp.MustCompile(`(&|\\u0026|\\x26)[\w-]`), regexp.MustCompile(`\*[\w-]`)

// CheckAliases guards a parser that resolves aliases with no limit. It expands nothing, and leaves every other mistake to that parser.
// It also looks into each text that is YAML itself, as a patch is.
func CheckAliases(file string, text []byte) error {
	counter := aliasCounter{sizes: map[*yaml.Node]size{}}
	if line := counter.excessIn(text); line > 0 {
		return Problem{file, line, errAliases}
	}
	return nil
}

type size struct{ entries, bytes int }

func (s size) plus(other size) size { return size{s.entries + other.entries, s.bytes + other.bytes} }

func (s size) isExcessive() bool { return s.entries > MaxAliased || s.bytes > MaxBytes }

type aliasCounter struct {
	// sizes holds what each anchor stands for, once its end has been reached.
	sizes map[*yaml.Node]size
	total size
}

// excessIn gives the line at which the limit is passed, or 0.
func (c *aliasCounter) excessIn(text []byte) (line int) {
	if !aliasMark.Match(text) || !anchorMark.Match(text) {
		return 0
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for line == 0 {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return 0
		}
		_, line = c.measure(&document)
	}
	return line
}

func (c *aliasCounter) measure(node *yaml.Node) (whole size, excessLine int) {
	if node.Kind == yaml.AliasNode {
		whole, isComplete := c.sizes[node.Alias]
		if c.total = c.total.plus(whole); !isComplete || c.total.isExcessive() {
			return whole, node.Line
		}
		return whole, 0
	}
	// A plain text would parse as itself.
	if node.Kind == yaml.ScalarNode && node.Style&^yaml.TaggedStyle != 0 && c.excessIn([]byte(node.Value)) > 0 {
		return whole, node.Line
	}
	whole = size{1, len(node.Value)}
	for _, child := range node.Content {
		part, line := c.measure(child)
		if line > 0 {
			return whole, line
		}
		whole = whole.plus(part)
	}
	if node.Anchor != "" {
		c.sizes[node] = whole
	}
	return whole, 0
}
