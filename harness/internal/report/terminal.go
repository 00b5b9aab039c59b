package report

import (
	"cmp"
	"io"
	"os"
	"regexp"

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

func wantsColour(w io.Writer) bool { return screenOf(w) != nil && os.Getenv("NO_COLOR") == "" }

var (
	redWords    = regexp.MustCompile(`(?m)^(✗|ERROR|MISSED|Failed:) .*|([a-z]+|\d+)( [a-z]+)?( \(\S+\))? ✗`)
	yellowWords = regexp.MustCompile(`(?m)^[!?] .*`)
)

// coloured only adds to what the words and marks say.
func coloured(text string) string {
	text = redWords.ReplaceAllString(text, "\x1b[31m$0\x1b[0m")
	return yellowWords.ReplaceAllString(text, "\x1b[33m$0\x1b[0m")
}
