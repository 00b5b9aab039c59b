package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/seatrial/seatrial/harness/timeline"
)

const width = 80

// page is text for a terminal. What it is given stays text: a log cannot move the cursor or change colours.
type page struct {
	strings.Builder
	coloured bool
	// cut marks a page that has left names out of a list.
	cut bool
}

func (p *page) line(indent int, format string, args ...any) {
	p.harmlessLine(indent, harmless(fmt.Sprintf(format, args...)))
}

// harmlessLine is line for a text whose parts have been made harmless.
func (p *page) harmlessLine(indent int, text string) {
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1) // GitHub's runner would take the line for a command
	}
	p.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+text, " ") + "\n")
}

// harmless blanks what could move a cursor or reorder a line, and breaks the older form of a runner's command, which counts anywhere in one.
func harmless(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text), "##[", "## [")
}

// plain is a text as one harmless line.
func plain(text string) string { return strings.Join(strings.Fields(harmless(text)), " ") }

func (p *page) blank() { p.WriteString("\n") }

// wrap writes each line of a text within the width, with what runs over indented further.
func (p *page) wrap(indent int, text string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		line, margin := "", indent
		for _, word := range strings.Split(paragraph, " ") {
			if strings.TrimSpace(line) != "" && margin+utf8.RuneCountInString(line+word) > width {
				p.line(margin, "%s", line)
				line, margin = "", indent+2
			}
			line += word + " "
		}
		p.line(margin, "%s", line)
	}
}

func (p *page) events(indent int, events timeline.Timeline) {
	for _, event := range events {
		p.wrap(indent, fmt.Sprintf("%5.1fs %s", event.Seconds, shorten(event.String())))
	}
}

// shorten keeps both ends of a long message, since the API server quotes whole objects in the middle of its own.
func shorten(text string) string {
	const head, tail = 220, 140
	runes := []rune(text)
	if len(runes) <= head+tail {
		return text
	}
	return string(runes[:head]) + " … " + string(runes[len(runes)-tail:])
}

// Paragraph is a text wrapped for a terminal.
func Paragraph(indent int, text string) string {
	p := new(page)
	p.wrap(indent, text)
	return p.String()
}

// Lines is a text made harmless for a terminal, and not wrapped.
func Lines(text string) string {
	p := new(page)
	for line := range strings.Lines(text) {
		p.line(0, "%s", line)
	}
	return p.String()
}
