package flow

import (
	"cmp"
	"strings"
)

// document is one object of a file's output.
type document struct{ apiVersion, kind string }

// level is a line of YAML that later lines may stand under.
type level struct {
	parent *level
	indent int
	path   Path
	role   role
}

type role uint8

const (
	openKey   role = iota // a key with nothing after it
	closedKey             // a key with its value, or a line that is only a value
	blockKey              // a key that starts a block of text
	listItem
)

// cursor is a place in the output. A copy of it can go on by itself.
type cursor struct {
	document *document
	above    *level
	// line is the current one so far, with a hole for each value. The uses from pending on stand in it.
	line    string
	pending int
	// trimming drops space until something else comes.
	trimming bool
}

// layout follows a file's output, to tell the field in which each value lands.
type layout struct {
	*analysis
	cursor
	// margin is what indent puts before each line.
	margin string
}

// print records the uses of a file's output.
func (a *analysis) print(output *term, isYAML bool) {
	use := usage{Use: Use{Kind: Printed, When: always}, at: a.frame.at}
	if !isYAML {
		a.spread(output, use)
		return
	}
	l := layout{analysis: a, cursor: cursor{document: new(document), pending: len(a.frame.summary.uses)}}
	l.walk(output, use)
	l.endLine()
}

func (l *layout) walk(t *term, use usage) {
	if !l.spend(1) {
		return
	}
	switch t.shape {
	case constant:
		if t.constant != nil {
			l.write(outline(asText(t)))
		}
	case printed:
		use.at = t.at
		l.walk(t.parts[0], use)
	case text:
		for _, part := range t.parts {
			l.walk(part, use)
		}
	case either:
		l.walkArms(t, use)
	case computed:
		l.walkResult(t, use)
	default:
		l.place(t, use)
	}
}

// walkArms goes on from the end of the first arm that writes anything.
func (l *layout) walkArms(t *term, use usage) {
	start := l.cursor
	l.walk(t.parts[0], use.given(t.cond, true))
	if t.parts[1].constant == "" {
		return
	}
	end := l.cursor
	l.cursor = start
	if end.pending != start.pending || end.above != start.above {
		l.pending = len(l.frame.summary.uses)
	}
	l.walk(t.parts[1], use.given(t.cond, false))
	if end != start {
		end.pending = max(end.pending, l.pending)
		l.cursor = end
	}
}

// mostMargin bounds what indent is taken to add.
const mostMargin = 200

func (l *layout) walkResult(t *term, use usage) {
	if len(t.parts) == 0 {
		l.place(t, use)
		return
	}
	switch subject := t.subject(); {
	case t.name == "indent" || t.name == "nindent":
		width, _ := numberOf(spelled(t.parts[0]))
		outer, added := l.margin, strings.Repeat(" ", max(0, min(int(width), mostMargin)))
		if l.spread(t.parts[0], usage{Use: Use{Kind: Passed, Function: t.name, When: use.When}, at: use.at, trail: use.trail}); t.name == "nindent" {
			l.write("\n")
		}
		l.write(added)
		l.margin += added
		l.walk(subject, use)
		l.margin = outer
	case t.name == "trim":
		l.trimming = true
		l.walk(subject, use)
		l.trimming = false
	case t.name == "tpl" || t.name == "toString" || t.name == "fromYaml" || encoders[t.name] && subject.shape != constant:
		l.walk(subject, use.through(t))
	default:
		l.place(t, use)
	}
}

// place records the values in a term that is not text, where the line has got to.
func (l *layout) place(t *term, use usage) {
	if t.shape == dict && len(t.table.entries)+len(t.table.loose) == 0 && strings.TrimSpace(l.line) == "" {
		t.table.visit(func() { l.walkLayers(t.table.layers, use) })
		return
	}
	l.line, l.trimming = l.line+hole, false
	if t.shape == builtin || t.shape == boolean {
		return
	}
	_, use.Field.Path, _ = l.read()
	use.document = l.document
	l.spread(t, use)
}

// walkLayers puts each at the same place.
func (l *layout) walkLayers(layers []*term, use usage) {
	line, above := l.line, l.above
	for i, layer := range layers {
		if i > 0 {
			l.endLine()
			l.line, l.above = line, above
		}
		l.walk(layer, use)
	}
}

// mostLine is how much of a line is kept. What follows cannot change which field it is.
const mostLine = 400

func (l *layout) write(s string) {
	if l.trimming {
		s = strings.TrimLeft(s, " \t\r\n")
		l.trimming = s == ""
	}
	for {
		head, rest, ends := strings.Cut(s, "\n")
		if len(l.line) < mostLine {
			l.line += head
		}
		if !ends {
			return
		}
		l.endLine()
		l.line, s = l.margin, rest
	}
}

func (l *layout) endLine() {
	uses := l.frame.summary.uses
	pending := uses[l.pending:]
	l.pending = len(uses)
	if strings.HasPrefix(l.line, "---") {
		l.document, l.above = new(document), nil
		return
	}
	above, path, value := l.read()
	l.above = above
	if value = strings.Trim(value, `"'`); value != hole {
		for _, use := range pending {
			if use.document != nil && use.Field.Path != "" {
				use.Field.Partial = true
			}
		}
	}
	if value == hole && len(pending) > 0 && (path == "kind" || path == "apiVersion") {
		value = l.chart.defaultText(pending[0].path)
	}
	if strings.Contains(value, hole) {
		return
	}
	switch path {
	case "kind":
		l.document.kind = cmp.Or(l.document.kind, value)
	case "apiVersion":
		l.document.apiVersion = cmp.Or(l.document.apiVersion, value)
	}
}

// read takes the current line as YAML. It gives the levels after it, its field, and its value, which is empty in a block of text.
func (c *cursor) read() (above *level, path Path, value string) {
	rest := strings.TrimLeft(c.line, " ")
	indent := len(c.line) - len(rest)
	above, rest = c.above, strings.TrimRight(rest, " \t\r")
	switch {
	case rest == "":
		return above, "", ""
	case above != nil && above.role == blockKey && indent > above.indent:
		return above, above.path, ""
	case rest[0] == '#':
		return above, "", ""
	}
	for rest == "-" || strings.HasPrefix(rest, "- ") {
		above = above.outside(indent, true)
		above = &level{above, indent, above.pathOrTop().Each(), listItem}
		inner := strings.TrimLeft(rest[1:], " ")
		indent, rest = indent+len(rest)-len(inner), inner
	}
	if rest == "" {
		return above, above.path, ""
	}
	key, value, hasKey := cutKey(rest)
	above = above.outside(indent, !hasKey)
	own := &level{above, indent, above.pathOrTop(), closedKey}
	if hasKey {
		own.path = own.path.Step(stepOf(&term{constant: key}))
	}
	switch {
	case value == "" || value[0] == '&':
		own.role = openKey
	case value[0] == '|' || value[0] == '>':
		own.role = blockKey
	case value[0] == '[' && strings.Trim(value, `[]"', `+hole) == "":
		return own, own.path.Each(), hole
	}
	return own, own.path, value
}

// outside gives the level that a line stands under. The items of a list may be as far in as its key.
func (l *level) outside(indent int, mayBeItem bool) *level {
	var inner *level
	for ; l != nil && l.indent >= indent; l, inner = l.parent, l {
		if mayBeItem && l.indent == indent && l.role == openKey && (inner == nil || inner.indent == indent) {
			break
		}
	}
	return l
}

func (l *level) pathOrTop() Path {
	if l == nil {
		return ""
	}
	return l.path
}

// cutKey leaves out a comment.
func cutKey(line string) (key, value string, hasKey bool) {
	line, _, _ = strings.Cut(line, " #")
	from := 0
	if line != "" && (line[0] == '"' || line[0] == '\'') {
		from = strings.IndexByte(line[1:], line[0]) + 1
	}
	at := strings.Index(line[from:], ": ")
	if at < 0 && strings.HasSuffix(line, ":") {
		at = len(line) - from - 1
	}
	if at < 0 || line[0] == '[' || line[0] == '{' {
		return "", strings.TrimSpace(line), false
	}
	return strings.Trim(line[:from+at], `"' `), strings.TrimSpace(line[from+at+1:]), true
}
