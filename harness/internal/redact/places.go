package redact

import (
	"regexp"
	"strings"
)

// secretSpan is a stretch of a text that the text's own syntax shows to be a credential.
type secretSpan struct {
	from, to int
	grade    grade
	// guessed marks one that is only right if the text is configuration. In a message, the same shape is often prose.
	guessed bool
}

// syntax finds a credential in its pattern's last group that matched. It is tried only on a line that holds the clue.
type syntax struct {
	clue    string
	pattern *regexp.Regexp
	// opaqueOnly is for a position that may hold something else.
	opaqueOnly bool
	spansLines bool
}

var syntaxes = []syntax{
	{clue: "@", pattern: regexp.MustCompile(`://[^\s:/@"']*:([^\s"/]+)@`)},
	{clue: "@", pattern: regexp.MustCompile(`://[^\s:/@"']*:(\d*[^\s\d/"@][^\s"@]*)@[\w\x00]`)}, // a slash that should have been escaped
	{clue: "@", pattern: regexp.MustCompile(`://([^\s:/@"']{10,})(?::x-oauth-basic|:)?@`), opaqueOnly: true},
	{clue: "@", pattern: regexp.MustCompile(`(?:^|[\s"'=])[\w.\x00-]+:([^\s"/][^\s"]*)@(?:(?:tcp|unix)?\(|[\w.\x00-]+(?::\d+)?/|[\w.-]+:\d+(?:$|[\s"']))`)},
	{clue: "@tcp(", pattern: regexp.MustCompile(`^[\w.-]+:([^\s/].*)@tcp\(`)},
	{clue: "oracle:", pattern: regexp.MustCompile(`oracle:\w+:\w+/([^\s@"]+)@`)},
	{clue: "hook", pattern: regexp.MustCompile(`://[^\s"']*hook[^\s"'?]*/([\w-]{16,})`), opaqueOnly: true},
	{clue: "Bearer ", pattern: regexp.MustCompile(`Bearer +([\w.~+/=-]+)`), opaqueOnly: true},
	{clue: "Basic ", pattern: regexp.MustCompile(`Basic +([\w+/=]+)`), opaqueOnly: true},
	{clue: "uthorization", pattern: regexp.MustCompile(`uthorization["']?[:=] *["']?(?i:bearer|basic|token|apikey) +([\w.~+/=-]+)`)},
	{clue: "PRIVATE KEY", pattern: regexp.MustCompile(`PRIVATE KEY(?: BLOCK)?-----\s*((?s:.+?))\s*-----END`), spansLines: true},
	{clue: "curl", pattern: regexp.MustCompile(`curl\b.* (?:-u|--user)[ =]?["']?[^\s:]+:([^\s"']+)`)},
	{clue: " -p", pattern: regexp.MustCompile(`\b(?:mysql|mariadb)[\w-]* (?:[^|;&\n]* )?-p(?:'([^']+)'|"([^"]+)"|([^\s"';]+))`)},
	{clue: " -p ", pattern: regexp.MustCompile(`\b(?:sshpass|mongo\w*|login|cqlsh) (?:[^|;&\n]* )?-p (?:'([^']+)'|"([^"]+)"|([^\s"';]+))`)},
	{clue: "-cli", pattern: regexp.MustCompile(`\b(?:redis|valkey)-cli (?:[^|;&\n]* )?-a (?:'([^']+)'|"([^"]+)"|([^\s"';]+))`)},
	{clue: " '", pattern: regexp.MustCompile(`(?:(?i:identified by|with (?:encrypted )?password)|\bPASSWORD) '([^'\n]+)'`)},
	{clue: "eyJ", pattern: regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)},
	{clue: "gh", pattern: regexp.MustCompile(`\b(gh[pousr]_\w{20,})`)},
	{clue: "_pat_", pattern: regexp.MustCompile(`\b(github_pat_\w{20,})`)},
	{clue: "glpat-", pattern: regexp.MustCompile(`\b(glpat-[\w-]{16,})`)},
	{clue: "xox", pattern: regexp.MustCompile(`\b(xox[abprs]-[\w-]{16,})`)},
	{clue: "k_live_", pattern: regexp.MustCompile(`\b([sr]k_live_\w{16,})`)},
}

// placesIn finds the credentials in a URL, a connection string, a command or a config file.
func placesIn(text string) []secretSpan {
	places := namedPlacesIn(text)
	for _, s := range syntaxes {
		for from := 0; ; {
			clue := strings.Index(text[from:], s.clue)
			if clue < 0 {
				break
			}
			from += strings.LastIndexByte(text[from:from+clue], '\n') + 1
			to := len(text)
			if length := strings.IndexByte(text[from:], '\n'); length >= 0 && !s.spansLines {
				to = from + length
			}
			places, from = append(places, s.find(text, from, to)...), to
		}
	}
	return places
}

func (s syntax) find(text string, from, to int) (places []secretSpan) {
	for _, groups := range s.pattern.FindAllStringSubmatchIndex(text[from:to], -1) {
		for groups[len(groups)-1] < 0 {
			groups = groups[:len(groups)-2]
		}
		p := secretSpan{from: from + groups[len(groups)-2], to: from + groups[len(groups)-1], grade: certain}
		if value := text[p.from:p.to]; !isBlank(value) && !reference.MatchString(value) && (!s.opaqueOnly || IsOpaque(value)) {
			places = append(places, p)
		}
	}
	return places
}

// HoldsCredential reports whether a text's own syntax shows a credential in it.
func HoldsCredential(text string) bool { return len(placesIn(text)) > 0 }

// namedPlacesIn finds the values of the settings that are named as credentials.
func namedPlacesIn(text string) (places []secretSpan) {
	for at := 0; at < len(text); at++ {
		from := at
		for at < len(text) && isNameByte(text[at]) {
			at++
		}
		if at == from || at == len(text) || strings.IndexByte(" \t\r\n:=\"'\\]>,", text[at]) < 0 {
			continue
		}
		name := text[from:at]
		if !mayNameCredential(name) || roleOf(name) < suggestive {
			continue
		}
		for _, p := range (namedSetting{text, from, at}).values() {
			if p.grade = gradeByName(name, text[p.from:p.to]); p.grade != harmless {
				places = append(places, p)
			}
			// A name within a word that is a value starts no setting.
			if !p.guessed && p.grade != harmless {
				at = max(at, p.to-1)
			}
		}
	}
	return places
}

// namedSetting is a name within a text.
type namedSetting struct {
	text     string
	from, to int
}

var (
	assignment = regexp.MustCompile(`^(?:\\?["'])?\]?[ \t]*(=>|:=|=|:)[ \t]*`)
	// In a list of variables the name is itself a value, and is followed by the field that holds the credential.
	pairedValue   = regexp.MustCompile(`^\\?["']?[,\s]+\\?["']?value\\?["']?[:=][ \t]*`)
	nextWord      = regexp.MustCompile(`^(?:[ \t]+|["'], *)`)
	quotedValueAt = regexp.MustCompile(`^(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'|\\"(.*?)\\")`)
	blockStart    = regexp.MustCompile(`^[|>][+-]?\d?[ \t\r]*\n`)
	scalarBelow   = regexp.MustCompile(`^\r?\n([ \t]+)(?:"([^"\n]+)"|'([^'\n]+)'|([^\s#'"{\[-]\S*[^\s:]))[ \t]*(?:\r?\n|$)`)
	// These end a value that has no quotes.
	wordEnd  = regexp.MustCompile(`[\s"';]|\\[n"]|[&,][\w.-]+=|[,)}\]]+(?:\s|$)|$`)
	queryEnd = regexp.MustCompile(`[\s"'&#]|\\[n"]|[:,)]+(?:\s|$)|$`)
	lineEnd  = regexp.MustCompile(`[ \t]+#|[,;]?[ \t]*(?:\r?\n|$)`)
)

// reach bounds how far around a name its syntax is looked for, so that a text of one long line is read in linear time.
const reach = 1024

// values gives each stretch that may be the setting's value.
func (s namedSetting) values() []secretSpan {
	before := s.text[max(0, s.from-reach):s.from]
	lead := strings.TrimRight(before[strings.LastIndexByte(before, '\n')+1:], `"'\`)
	startsLine := strings.Trim(lead, " \t-") == "" || strings.TrimSpace(lead) == "export"
	isFlag := s.text[s.from] == '-'
	rest := s.text[s.to:]

	if strings.HasSuffix(lead, "<") {
		if length := strings.Index(rest, "</"); rest[0] == '>' && length > 0 {
			return []secretSpan{{from: s.to + 1, to: s.to + length}}
		}
		return nil
	}
	separator := assignment.FindString(rest)
	paired := pairedValue.FindString(rest)
	switch {
	case paired != "":
		separator, startsLine = paired, strings.Contains(paired, "\n")
	case separator == "":
		return s.afterBlank(isFlag, startsLine)
	}
	at := s.to + len(separator)
	isColon := strings.HasSuffix(strings.TrimSpace(separator), ":")
	if p, found := s.quoted(at); found {
		p.guessed = strings.HasSuffix(lead, "/") && isColon
		return []secretSpan{p}
	}
	word := s.until(at, wordEnd)
	switch {
	case strings.HasPrefix(s.text[at:], "="), strings.HasPrefix(s.text[at:], "{"), strings.HasPrefix(s.text[at:], "["):
		return nil
	case isColon && blockStart.MatchString(s.text[at:]):
		return s.block(at, len(lead))
	case isColon && startsLine && scalarBelow.MatchString(s.text[at:]):
		return s.below(at, len(lead))
	case isColon && strings.HasSuffix(separator, ":") && !IsOpaque(s.text[word.from:word.to]):
		return nil // an image's tag, or a port
	case strings.HasSuffix(lead, "?"), strings.HasSuffix(lead, "&"):
		return []secretSpan{s.until(at, queryEnd)}
	}
	value := s.text[word.from:word.to]
	word.guessed = isColon && (strings.HasSuffix(lead, "/") || !IsOpaque(value) || strings.Contains(value, "/"))
	var line secretSpan
	if startsLine {
		line = s.until(at, lineEnd)
		line.guessed = true
	}
	inFlow := strings.HasSuffix(strings.TrimSpace(lead), "{") || strings.Contains(lead, "{") && strings.HasSuffix(strings.TrimSpace(lead), ",")
	switch {
	case startsLine && (line.to == word.to || !isColon && !strings.Contains(separator, " ")):
		return []secretSpan{word, line} // a shell's line goes on after a blank, and a properties file's value does
	case startsLine && !word.guessed:
		return []secretSpan{word, line}
	case startsLine:
		return []secretSpan{line}
	case word.guessed && !inFlow && paired == "":
		return nil
	}
	return []secretSpan{word}
}

// afterBlank is for "--password VALUE", and for a config file's line of a name and one word.
func (s namedSetting) afterBlank(isFlag, startsLine bool) []secretSpan {
	if !isFlag && !startsLine {
		return nil
	}
	blank := nextWord.FindString(s.text[s.to:])
	at := s.to + len(blank)
	p, isQuoted := s.quoted(at)
	if !isQuoted {
		p = s.until(at, wordEnd)
	}
	value := s.text[p.from:p.to]
	isDirective := startsLine && s.until(at, lineEnd).to <= p.to+1 && strings.TrimSpace(blank) == "" && !strings.Contains(value, "://")
	if blank == "" || strings.HasPrefix(value, "-") || !isFlag && !isDirective {
		return nil
	}
	p.guessed = !IsOpaque(value) || !isFlag
	return []secretSpan{p}
}

func (s namedSetting) quoted(at int) (secretSpan, bool) {
	groups := quotedValueAt.FindStringSubmatchIndex(s.text[at:])
	for i := 2; i < len(groups); i += 2 {
		if groups[i] >= 0 {
			return secretSpan{from: at + groups[i], to: at + groups[i+1]}, true
		}
	}
	return secretSpan{}, false
}

func (s namedSetting) until(at int, end *regexp.Regexp) secretSpan {
	return secretSpan{from: at, to: at + end.FindStringIndex(s.text[at:min(len(s.text), at+8*reach)])[0]}
}

// below is a YAML scalar on the line after its key.
func (s namedSetting) below(at, indent int) []secretSpan {
	groups := scalarBelow.FindStringSubmatchIndex(s.text[at:])
	if groups[3]-groups[2] <= indent {
		return nil
	}
	return []secretSpan{{from: at + max(groups[4], groups[6], groups[8]), to: at + max(groups[5], groups[7], groups[9]), guessed: true}}
}

// block is the lines of a YAML block scalar, which are indented further than its key.
func (s namedSetting) block(at, indent int) []secretSpan {
	from := at + len(blockStart.FindString(s.text[at:]))
	to := from
	for line := range strings.Lines(s.text[from:]) {
		if indentOf(line) <= indent {
			break
		}
		to += len(line)
	}
	return []secretSpan{{from: from, to: to, guessed: true}}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
