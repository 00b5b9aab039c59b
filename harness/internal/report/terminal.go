package report

import (
	"cmp"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// screenOf is nil unless the writer is a terminal that can move its cursor.
func screenOf(w io.Writer) func() (columns, rows int) {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() (int, int) {
		columns, rows, _ := term.GetSize(int(file.Fd()))
		return cmp.Or(columns, width), cmp.Or(rows, 24)
	}
}

// colour is a terminal's escape sequence. It only adds to what the words and marks say.
type colour string

const (
	red    colour = "\x1b[31m"
	yellow colour = "\x1b[33m"
)

// pageFor is coloured if the writer is a terminal, and the user has not asked for none.
func pageFor(w io.Writer) *page {
	return &page{coloured: screenOf(w) != nil && os.Getenv("NO_COLOR") == ""}
}

// painted needs a harmless text, since what it returns is not.
func (p *page) painted(c colour, text string) string {
	if !p.coloured || c == "" {
		return text
	}
	return string(c) + text + "\x1b[0m"
}

// headline is wrap in a colour, at the margin.
func (p *page) headline(c colour, text string) {
	for line := range strings.Lines(Paragraph(0, text)) {
		p.WriteString(p.painted(c, strings.TrimSuffix(line, "\n")) + "\n")
	}
}
