package yamlfile

import (
	"bytes"
	"strings"
)

// leastEntries is a low estimate of a text's nodes, from the characters that separate entries.
// It leaves out block texts, quoted texts and comments, so that a long text is not taken for many entries.
func leastEntries(text []byte) (count int) {
	blockIndent := -1
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		if len(content) == 0 || blockIndent >= 0 && indent > blockIndent {
			continue
		}
		entries, rest := entriesOfLine(content)
		count, blockIndent = count+entries, -1
		if rest = bytes.TrimRight(rest, "+-0123456789 "); bytes.HasSuffix(rest, []byte("|")) || bytes.HasSuffix(rest, []byte(">")) {
			blockIndent = indent
		}
	}
	return count
}

// entriesOfLine also gives the line without its comment.
func entriesOfLine(line []byte) (count int, withoutComment []byte) {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch character := line[i]; {
		case quote == '"' && character == '\\':
			i++
		case quote != 0:
			if character == quote {
				quote = 0
			}
		case character == '"' || character == '\'':
			quote = character
		case character == '#':
			return count, line[:i]
		case character == ',', strings.IndexByte(":-?", character) >= 0 && (i+1 == len(line) || line[i+1] == ' '):
			count++
		}
	}
	return count, line
}
