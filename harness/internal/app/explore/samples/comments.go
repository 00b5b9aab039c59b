package samples

import (
	"regexp"
	"slices"
	"strings"

	yamlnodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// comments reads the examples that are commented out in one values.yaml.
type comments struct {
	// isRead reports whether the templates use a path, or anything below it.
	isRead func(flow.Path) bool
	found  map[flow.Path]any
	keys   []key
}

// key is one that is not commented out. Its line and column count from 0.
type key struct {
	path         flow.Path
	line, column int
	// empty is the kind of a value that is empty, and isEmpty is true of null too.
	empty   kind
	isEmpty bool
}

// snippet is a key with its value, or a list, in a comment.
type snippet struct {
	// name is empty for a list.
	name  string
	value any
	// column is that of its #, and indent that of its text.
	column, indent int
	// follows marks one with no prose between it and the line before the comment.
	follows bool
}

var (
	commentLine = regexp.MustCompile(`^(\s*)#+(.*)$`)
	keyLine     = regexp.MustCompile(`^["']?[\w./-]+["']?:(\s|$)`)
	// proseKey is how a sentence begins that would pass for a key.
	proseKey = regexp.MustCompile(`^(?i:examples?|e\.?g\.?|i\.e\.|refs?|references?|notes?|see|todo|warning|important|usage|defaults?|docs?|deprecated|https?):`)
	// placeholder marks text that a user is meant to replace.
	placeholder = regexp.MustCompile(`<[^<>]+>|\.\.\.|…|(?i:xxx)|\b(YOUR|MY)[_-]|^(my|your)[A-Z]|^[A-Z]+([_-][A-Z]+)*[_-](NAME|HERE)$`)
)

// read takes in a file, whose values are at a path. What is found first for a path stands.
func (c *comments) read(file []byte, root flow.Path) {
	var document yamlnodes.Node
	file, err := yamlfile.UTF8("values.yaml", file)
	if err != nil || yamlnodes.Unmarshal(file, &document) != nil {
		return
	}
	c.keys = []key{{path: root, line: -1, column: -1}}
	for _, top := range document.Content {
		c.listKeys(top, root)
	}
	lines := strings.Split(strings.ReplaceAll(string(file), "\r\n", "\n"), "\n")
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && commentLine.MatchString(lines[end]) {
			end++
		}
		if end > start {
			isBlank := func(at int) bool { return at < 0 || at >= len(lines) || strings.TrimSpace(lines[at]) == "" }
			at, _ := slices.BinarySearchFunc(c.keys, start, func(k key, line int) int { return k.line - line })
			around := neighbours{before: c.keys[at-1], touchesBefore: !isBlank(start - 1), touchesAfter: !isBlank(end) && at < len(c.keys)}
			if at < len(c.keys) {
				around.after = c.keys[at]
			}
			c.place(snippetsIn(lines[start:end]), around)
		}
		start = end
	}
}

func (c *comments) listKeys(node *yamlnodes.Node, path flow.Path) {
	for i := 0; node.Kind == yamlnodes.MappingNode && i+1 < len(node.Content); i += 2 {
		name, value := node.Content[i], node.Content[i+1]
		k := key{path: path.Key(name.Value), line: name.Line - 1, column: name.Column - 1}
		k.empty = map[string]kind{"!!map": mapping, "!!seq": list, "!!str": text}[value.Tag]
		k.isEmpty = value.Tag == "!!null" || len(value.Content) == 0 && value.Value == ""
		c.keys = append(c.keys, k)
		c.listKeys(value, k.path)
	}
}

// snippetsIn picks the YAML out of the lines of one comment.
func snippetsIn(comment []string) (found []snippet) {
	texts, columns := make([]string, len(comment)), make([]int, len(comment))
	for i, line := range comment {
		parts := commentLine.FindStringSubmatch(line)
		texts[i], columns[i] = strings.TrimRight(parts[1]+parts[2], " \t"), len(parts[1])
	}
	follows := true
	for start := 0; start < len(texts); start++ {
		first := strings.TrimSpace(texts[start])
		if !isItem(first) && (!keyLine.MatchString(first) || proseKey.MatchString(first)) {
			follows = follows && (first == "" || proseKey.MatchString(first))
			continue
		}
		end := endOf(texts, start)
		own := snippet{column: columns[start], indent: indentOf(texts[start]), follows: follows}
		if yaml.Unmarshal([]byte(strings.Join(texts[start:end], "\n")+"\n"), &own.value) != nil {
			follows = false
			continue
		}
		if entry, isEntry := own.value.(map[string]any); isEntry {
			own.name = KeyFor(entry, flow.Step{Each: true})
			own.value = entry[own.name]
		}
		if isProse(own.value, first) {
			follows = false
		} else {
			found = append(found, own)
		}
		start = end - 1
	}
	return found
}

func isItem(line string) bool { return line == "-" || strings.HasPrefix(line, "- ") }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// endOf is the line after the snippet that begins at one.
func endOf(texts []string, start int) int {
	indent, first := indentOf(texts[start]), strings.TrimSpace(texts[start])
	takesItems := isItem(first) || strings.HasSuffix(first, ":")
	for end := start + 1; end < len(texts); end++ {
		line := strings.TrimSpace(texts[end])
		isPart := indentOf(texts[end]) > indent || indentOf(texts[end]) == indent && takesItems && isItem(line)
		if !isPart && line != "" && line[0] != '#' {
			return end
		}
	}
	return len(texts)
}

// isProse is true of a sentence after a colon, and of a list of sentences.
func isProse(value any, firstLine string) bool {
	sentence, _ := value.(string)
	if items, isList := value.([]any); isList && len(items) > 0 && isItem(firstLine) {
		sentence, _ = items[0].(string)
	}
	return strings.Count(sentence, " ") >= 2 && !strings.ContainsAny(firstLine, `"'|>`)
}

// neighbours are the keys on either side of a comment. One touches it if no blank line lies between.
type neighbours struct {
	before, after               key
	touchesBefore, touchesAfter bool
}

// place finds the path of each snippet of a comment.
func (c *comments) place(snippets []snippet, around neighbours) {
	contents := map[flow.Path]map[string]any{}
	for _, s := range snippets {
		owner, isOwned := around.ownerOf(s)
		if s.name == "" {
			if isOwned {
				c.note(owner, s.value)
			}
			continue
		}
		path, isNamed := c.named(s, around)
		if isContent := isOwned && (!isNamed || path == owner.Key(s.name)); !isContent {
			if isNamed {
				c.note(path, s.value)
			}
		} else if contents[owner] == nil {
			contents[owner] = map[string]any{s.name: s.value}
		} else if contents[owner][s.name] == nil {
			contents[owner][s.name] = s.value
		}
	}
	for path, value := range contents {
		c.note(path, value)
	}
}

// ownerOf is the empty key whose content a snippet may be.
func (n neighbours) ownerOf(s snippet) (_ flow.Path, found bool) {
	holds := func(k key) bool {
		return k.isEmpty && (k.empty == unknown || k.empty == list && s.name == "" || k.empty == mapping && (s.name != "" || s.follows))
	}
	isInside := s.column > n.before.column
	isBeside := s.column == n.before.column && (s.follows || !n.touchesAfter)
	switch {
	case holds(n.before) && (isInside || n.touchesBefore && isBeside):
		return n.before.path, true
	case holds(n.after) && n.touchesAfter && s.column == n.after.column && n.after.empty != unknown && (s.name == "" || s.indent > s.column+1):
		return n.after.path, true
	}
	return "", false
}

// named finds the path that ends in a snippet's key: that of a neighbour, or one that the templates read and that would stand here.
func (c *comments) named(s snippet, around neighbours) (_ flow.Path, found bool) {
	for _, k := range []key{around.after, around.before} {
		if k.path != "" && k.path == k.path.Parent().Key(s.name) && s.column <= k.column+2 {
			return k.path, true
		}
	}
	for _, k := range slices.Backward(c.keys) {
		isAbove := around.before.path.Within(k.path) && (k.column < s.column || k.path == around.before.path && k.isEmpty)
		if isAbove && c.isRead(k.path.Key(s.name)) {
			return k.path.Key(s.name), true
		} else if isAbove && k.column < s.column {
			break
		}
	}
	return "", false
}

// note keeps an example, and each of its parts for its own path.
func (c *comments) note(path flow.Path, value any) {
	if c.found[path] == nil && !isEmpty(value) {
		c.found[path] = value
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			c.note(path.Each(), item)
		}
	case map[string]any:
		for name, inner := range value {
			c.note(path.Key(name), inner)
		}
	}
}

func hasPlaceholder(value any) bool {
	switch value := value.(type) {
	case string:
		return placeholder.MatchString(value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return item == nil || hasPlaceholder(item) })
	case map[string]any:
		for name, inner := range value {
			if inner == nil || hasPlaceholder(name) || hasPlaceholder(inner) {
				return true
			}
		}
	}
	return false
}
