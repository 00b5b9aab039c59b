package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Helm 3's engine takes no function of ours. So an instrumented template reaches its probe through lookup, with one of these as the kind.
const (
	stepKind      = "seatrial.step"
	functionsKind = "seatrial.functions"
)

// noPlace stands for every line of a text that tpl runs. A lookup with an empty name would ask for a list.
const noPlace = "-"

// replaced gives the method of functions that takes the place of each of Helm's.
var replaced = map[string]string{
	"until": "Until", "untilStep": "UntilStep", "seq": "Seq", "repeat": "Repeat", "indent": "Indent", "nindent": "Nindent",
	"replace": "Replace", "join": "Join", "deepCopy": "DeepCopy", "mustDeepCopy": "DeepCopy",
	"keys": "Keys", "values": "Values", "now": "Now", "shuffle": "Shuffle", "uuidv4": "UUID", "randInt": "RandInt", "randBytes": "RandBytes",
	"randAlphaNum": "RandAlphaNum", "randAlpha": "RandAlpha", "randAscii": "RandASCII", "randNumeric": "RandNumeric",
	"bcrypt": "Bcrypt", "htpasswd": "Htpasswd", "genPrivateKey": "GenPrivateKey",
	"genCA": "GenCA", "genSelfSignedCert": "GenSelfSignedCert", "genSignedCert": "GenSignedCert",
}

// method is the text of a call of one of functions. A template passes arguments to a method exactly as to a function, which call does not.
func method(name, place string) string {
	return fmt.Sprintf(`(lookup "" %q "" %q).F.%s`, functionsKind, place, name)
}

var methodText = regexp.MustCompile(`\(lookup \\?"\\?" \\?"` + regexp.QuoteMeta(functionsKind) + `[^)]*\)\.F\.`)

// withoutMethods takes the calls that method wrote out of what an error quotes.
func withoutMethods(err error) error {
	if !methodText.MatchString(err.Error()) {
		return err
	}
	return errors.New(methodText.ReplaceAllString(err.Error(), ""))
}

// instrument rewrites a template so that it tells its probe of each turn of a loop and of each template that calls another,
// and uses the probe's functions. The output and the numbers of the lines stay the same.
// The name is empty for a text that tpl runs.
func instrument(name, text string) string {
	in := instrumenter{name: name, text: text, line: 1}
	in.open = []block{{isTemplate: true, place: in.placeOf(0)}}
	for at := 0; ; {
		found := strings.Index(text[at:], "{{")
		if found < 0 {
			break
		}
		at = in.action(at + found)
	}
	in.close(in.open[0])
	slices.SortStableFunc(in.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var edited strings.Builder
	done := 0
	for _, s := range in.splices {
		if s.start < done {
			return text // it is no template that Helm could parse
		}
		edited.WriteString(text[done:s.start])
		edited.WriteString(s.text)
		done = s.end
	}
	return edited.String() + text[done:]
}

type instrumenter struct {
	name, text string
	splices    []splice
	// open has the file, and then each block that has not ended.
	open []block
	// line is that of the byte at counted.
	line, counted int
}

type splice struct {
	start, end int
	text       string
}

// block is the body of a file, or of an action that an end closes.
type block struct {
	start int
	place string
	// trims marks one whose opening action ends in -}}.
	trims              bool
	isTemplate, isLoop bool
	calls              bool
}

func (in *instrumenter) placeOf(offset int) string {
	if in.name == "" {
		return noPlace
	}
	in.line, in.counted = in.line+strings.Count(in.text[in.counted:offset], "\n"), offset
	return fmt.Sprintf("%s:%d", in.name, in.line)
}

// action takes the one that starts at an offset, and gives its end.
func (in *instrumenter) action(start int) int {
	template := len(in.open) - 1
	for !in.open[template].isTemplate {
		template--
	}
	var keyword string
	at := start + len("{{")
	for at < len(in.text) && !strings.HasPrefix(in.text[at:], "}}") {
		end := tokenEnd(in.text, at)
		token := in.text[at:end]
		if keyword == "" && isWordByte(token[0]) {
			keyword = token
		}
		in.token(token, at, &in.open[template])
		at = end
	}
	end := min(at+len("}}"), len(in.text))
	switch keyword {
	case "if", "with":
		in.open = append(in.open, block{})
	case "range", "define", "block":
		in.open = append(in.open, block{
			start: end, place: in.placeOf(at), trims: strings.HasSuffix(in.text[:at], "-"),
			isLoop: keyword == "range", isTemplate: keyword != "range",
		})
	case "end":
		if last := len(in.open) - 1; last > 0 {
			in.close(in.open[last])
			in.open = in.open[:last]
		}
	}
	return end
}

var (
	smallWidth = regexp.MustCompile(`^\s+\d{1,3}\b`)
	// harmless matches the first arguments with which a common function cannot make a huge text, and so need not be replaced.
	harmless = map[string]*regexp.Regexp{
		"indent": smallWidth, "nindent": smallWidth,
		"join":    regexp.MustCompile(`^\s+"[^"]{0,8}"`),
		"replace": regexp.MustCompile(`^\s+"[^"]*"\s+"[^"]{0,8}"`),
	}
)

func (in *instrumenter) token(token string, start int, template *block) {
	end := start + len(token)
	switch token {
	case "include", "template", "block":
		template.calls = true
	case "tpl":
		template.calls = true
		if last := operandEnd(in.text, end); last > end {
			in.splices = append(in.splices, splice{end, end, " (" + method("Instrument", in.placeOf(start))}, splice{last, last, ")"})
		}
	}
	if arguments := harmless[token]; arguments != nil && arguments.MatchString(in.text[end:min(end+64, len(in.text))]) {
		return
	}
	if name, isReplaced := replaced[token]; isReplaced {
		in.splices = append(in.splices, splice{start, end, method(name, in.placeOf(start))})
	}
}

// close leaves an empty template as it is, since only an empty one does not replace another of its name.
func (in *instrumenter) close(b block) {
	if !b.isLoop && !b.calls {
		return
	}
	end := "{{end}}"
	if b.trims {
		end = "{{end -}}"
	}
	in.splices = append(in.splices, splice{b.start, b.start, fmt.Sprintf(`{{if lookup "" %q "" %q}}%s`, stepKind, b.place, end)})
}

// tokenEnd gives the end of the literal, comment, word, field, variable or other byte that starts at an offset of an action.
func tokenEnd(text string, start int) int {
	at := start + 1
	switch first := text[start]; {
	case strings.HasPrefix(text[start:], "/*"):
		comment, _, _ := strings.Cut(text[start:], "*/")
		at = start + len(comment) + len("*/")
	case first == '"' || first == '\'' || first == '`':
		for ; at < len(text) && text[at] != first; at++ {
			if text[at] == '\\' && first != '`' {
				at++
			}
		}
		at++
	case first == '.' || first == '$' || isWordByte(first):
		for at < len(text) && isWordByte(text[at]) {
			at++
		}
	}
	return min(at, len(text))
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// operandEnd gives the end of the argument that follows an offset, or that offset if none does.
func operandEnd(text string, after int) int {
	const blanks = " \t\r\n"
	start := len(text) - len(strings.TrimLeft(text[after:], blanks))
	at := start
	for depth := 0; at < len(text) && text[at] != '}'; at = tokenEnd(text, at) {
		if depth == 0 && strings.IndexByte(blanks+"|)", text[at]) >= 0 {
			break
		}
		switch text[at] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	if at == start || start == after {
		return after
	}
	return at
}
