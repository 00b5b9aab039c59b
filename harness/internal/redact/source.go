package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Line is a line of a template.
type Line struct {
	Text string
	// Variable is the name whose value the line gives, if it is the second half of a pair of name and value.
	Variable string
	// InSecret marks one that writes a Secret's data.
	InSecret bool
}

// blanked stands for each byte of an action, while the text around it is read.
const blanked = "\x00"

var (
	// The second group is the value of the line's key, without its quotes.
	blockEntry = regexp.MustCompile(`^[\s-]*["']?([\w./\x00-]+)["']?:\s+["']?(.*?)["']?\s*(?:\s#.*)?$`)
	flowEntry  = regexp.MustCompile(`["']?([\w./-]+)["']?:\s*(?:"([^"]*)"|'([^']*)'|([^,{}\s][^,{}]*?)\s*(?:[,}]|$))`)
	flowData   = regexp.MustCompile(`\b(?:stringData|data)["']?\s*:\s*\{|^\s*\{["']?[\w.-]+["']?:`)
	literal    = regexp.MustCompile(`[^\x00\s"'](?:[^\x00]*[^\x00\s"'])?`)
	longToken  = regexp.MustCompile(`[\w+/=-]{7,}`)
)

// SourceLine is a line without the credentials that are written in it. It goes by the line alone, since a default that is
// overridden, a value that is put together from parts, and a chart that does not render tell a Redactor nothing.
func SourceLine(line Line) string {
	text, actions := withoutActions(line.Text)

	// Each of these holds a credential, in its text or in its actions.
	credentials := slices.DeleteFunc(placesIn(text), func(p secretSpan) bool { return p.grade < certain && namesObject(text, p) })
	// The actions in these may give one.
	var data []secretSpan
	for _, entry := range entriesOf(text, line.InSecret) {
		value := text[entry.from:entry.to]
		isLiteral := !strings.Contains(value, blanked) && !isBlank(value) && !isPortLike(value) && !strings.ContainsAny(value[:1], "|>")
		switch {
		case entry.key == "value" && gradeByName(line.Variable, value) != harmless:
			credentials = append(credentials, entry.secretSpan)
		case !entry.inSecret || roleOf(entry.key) == descriptive:
		case isLiteral && !strings.Contains(value, "://"):
			credentials = append(credentials, entry.secretSpan)
		default:
			data = append(data, entry.secretSpan)
		}
	}
	if line.InSecret && strings.Trim(text, blanked+" \t") == "" {
		data = append(data, secretSpan{to: len(text)})
	}

	var hidden []secretSpan
	for _, p := range credentials {
		hidden = append(hidden, matchesIn(text, p, literal, func(part string) bool { return strings.TrimFunc(part, isPunctuation) != "" })...)
	}
	if line.InSecret {
		hidden = append(hidden, opaqueValuesIn(text)...)
	}
	for _, at := range actions {
		covers := func(p secretSpan) bool { return p.from <= at[0] && at[0] < p.to }
		givesCredential := slices.ContainsFunc(credentials, covers) || slices.ContainsFunc(data, covers)
		hidden = append(hidden, credentialsInAction(line.Text, secretSpan{from: at[0], to: at[1]}, givesCredential)...)
	}
	return masked(line.Text, hidden, Mark)
}

// withoutActions is a template with its actions blanked, and where they are.
func withoutActions(template string) (text string, actions [][]int) {
	data := []byte(template)
	for to := 0; ; {
		length := strings.Index(template[to:], "{{")
		if length < 0 {
			return string(data), actions
		}
		from := to + length
		to = actionEnd(template, from)
		actions = append(actions, []int{from, to})
		clear(data[from:to])
	}
}

// actionEnd is after the braces that close an action, or at the end of its line.
func actionEnd(template string, from int) int {
	var quote byte
	for at := from + len("{{"); at < len(template); at++ {
		switch c := template[at]; {
		case c == '\n':
			return at
		case quote == '"' && c == '\\':
			at++
		case quote == 0 && (c == '"' || c == '`'):
			quote = c
		case c == quote:
			quote = 0
		case quote == 0 && strings.HasPrefix(template[at:], "}}"):
			return at + len("}}")
		}
	}
	return len(template)
}

// CredentialActions lists the actions of a template that stand in a credential's place, as in --password={{ .Values.first }}.
func CredentialActions(template string) (found []string) {
	text, actions := withoutActions(template)
	for _, p := range placesIn(text) {
		for _, at := range actions {
			if p.grade == certain && p.from <= at[0] && at[0] < p.to {
				found = append(found, template[at[0]:at[1]])
			}
		}
	}
	return found
}

// namesObject reports whether the value of a key such as "secret" is written like the name of one.
func namesObject(text string, p secretSpan) bool {
	value := text[p.from:p.to]
	return !IsOpaque(value) && nameLike.MatchString(value) && strings.HasSuffix(strings.TrimRight(text[:p.from], `:"' `), "secret")
}

// entry is a key of a mapping, and the place of its value.
type entry struct {
	secretSpan
	key      string
	inSecret bool
}

func entriesOf(text string, inSecret bool) (entries []entry) {
	if starts := flowData.FindAllStringIndex(text, -1); inSecret && starts != nil {
		last := starts[len(starts)-1]
		from := last[0] + strings.IndexByte(text[last[0]:], '{')
		to := from + strings.IndexByte(text[from:]+"}", '}')
		for _, groups := range flowEntry.FindAllStringSubmatchIndex(text[from:to], -1) {
			value := 4 + slices.IndexFunc(groups[4:], func(at int) bool { return at >= 0 })
			span := secretSpan{from: from + groups[value], to: from + groups[value+1]}
			entries = append(entries, entry{span, text[from+groups[2] : from+groups[3]], true})
		}
		return entries
	}
	if groups := blockEntry.FindStringSubmatchIndex(text); groups != nil {
		entries = append(entries, entry{secretSpan{from: groups[4], to: groups[5]}, text[groups[2]:groups[3]], inSecret})
	}
	return entries
}

// opaqueValuesIn finds the generated-looking words of a line that are no key, and no host, user or the like.
func opaqueValuesIn(text string) []secretSpan {
	described := slices.DeleteFunc(entriesOf(text, true), func(e entry) bool { return roleOf(e.key) != descriptive })
	return slices.DeleteFunc(matchesIn(text, secretSpan{to: len(text)}, longToken, IsOpaque), func(p secretSpan) bool {
		return strings.HasPrefix(text[p.to:], ":") || strings.HasPrefix(text[p.to:], ".") ||
			slices.ContainsFunc(described, func(e entry) bool { return e.from <= p.from && p.to <= e.to })
	})
}

func matchesIn(text string, within secretSpan, pattern *regexp.Regexp, wanted func(string) bool) (found []secretSpan) {
	for _, at := range pattern.FindAllStringIndex(text[within.from:within.to], -1) {
		if p := (secretSpan{from: within.from + at[0], to: within.from + at[1]}); wanted(text[p.from:p.to]) {
			found = append(found, p)
		}
	}
	return found
}

var (
	actionToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|$)|` + "`[^`]*(?:`|$)" + `|/\*.*?(?:\*/|$)|:?=|[()|]|[\w.$]+`)
	// These functions give one of their arguments, or an encoding of it. Those of the second list give none.
	passesOn   = words("default coalesce or ternary print cat quote squote toString b64enc b64dec sha1sum sha256sum bcrypt")
	takesAName = words("include template define block required fail index get hasKey dig lookup eq ne")
)

// command is a function and the arguments that have been read so far.
type command []string

// credentialsInAction finds the literals that an action may give as a credential.
func credentialsInAction(text string, within secretSpan, givesCredential bool) (found []secretSpan) {
	tokens := matchesIn(text, within, actionToken, func(string) bool { return true })
	givesCredential = givesCredential || slices.ContainsFunc(tokens, func(p secretSpan) bool {
		token := text[p.from:p.to]
		key := token[strings.LastIndexByte(token, '.')+1:]
		return strings.ContainsAny(token[:1], ".$") && NamesCredential(key) && !strings.EqualFold(strings.TrimPrefix(key, "$"), "secret")
	})
	open := []command{nil}
	for _, p := range tokens {
		token, current := text[p.from:p.to], &open[len(open)-1]
		switch {
		case token == "(":
			*current = append(*current, token)
			open = append(open, nil)
			continue
		case token == ")":
			open = open[:max(1, len(open)-1)]
			continue
		case token == "|", token == "=", token == ":=":
			*current = nil
			continue
		case token == "if", token == "else", token == "with":
			continue
		case strings.HasPrefix(token, "/*"):
			found = append(found, credentialsInLiteral(text, p, givesCredential)...)
		case isNumber(token):
			if len(token) >= shortest && current.gives(token, givesCredential) {
				found = append(found, p)
			}
		case len(token) > 2 && strings.ContainsAny(token[:1], "\"`"):
			inner := secretSpan{from: p.from + 1, to: p.from + 1 + len(strings.TrimSuffix(token[1:], token[:1]))}
			if current.gives(text[inner.from:inner.to], givesCredential) {
				found = append(found, inner)
			} else if current.takesAValue() {
				found = append(found, credentialsInLiteral(text, inner, givesCredential)...)
			}
		}
		*current = append(*current, token)
	}
	return found
}

// takesAValue is false if the command's next argument is a name, a message, a key or what another is compared with.
func (c command) takesAValue() bool {
	return len(c) == 0 || !takesAName[c[0]] && (c[0] != "dict" || len(c)%2 == 0)
}

// gives reports whether a literal, as the command's next argument, is a credential.
func (c command) gives(value string, inCredential bool) bool {
	switch {
	case isBlank(value), reference.MatchString(value), strings.Contains(value, "://"), strings.TrimFunc(value, isPunctuation) == "":
		return false
	case len(c) > 0 && c[0] == "dict":
		key := strings.Trim(c[len(c)-1], "\"`")
		return len(c)%2 == 0 && (gradeByName(key, value) == certain || gradeByName(key, value) == likely && IsOpaque(value))
	}
	return inCredential && (len(c) == 0 || passesOn[c[0]] || c[0] == "htpasswd" && len(c) == 2)
}

func credentialsInLiteral(text string, within secretSpan, inCredential bool) (found []secretSpan) {
	for _, p := range placesIn(text[within.from:within.to]) {
		if !p.guessed {
			found = append(found, secretSpan{from: within.from + p.from, to: within.from + p.to})
		}
	}
	if inCredential {
		found = append(found, matchesIn(text, within, longToken, IsOpaque)...)
	}
	return found
}
