package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	plainWord = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,14}|\d{1,5}|(?s:.{1,3}))$`)
	// A variable, a template, a format's verb, a placeholder or a path says where a value is, and is none.
	reference = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[\\:]?\$(?:[A-Z_][A-Z0-9_]*\x00*|[a-z]+(?:_[a-z]+)+|pass|password|token|secret|\d|\((?:[\w<].*)?|\{.*)`,
		`.*\{\{.*\}\}.*`, `%(?:[svq]|\(\w+\)s|[A-Z_]+%)`, `<[\w -]+>`,
		`\.{0,2}/[a-z][a-z0-9_./-]*`, `[\w-]+\.(?:json|ya?ml|pem|key|crt|txt|conf)`,
	}, "|") + `)$`)
	// Such a name may have a number in its first word, as in rfc2136_user.
	compoundName = regexp.MustCompile(`^[a-z]+\d*(?:[_.-][a-z]+)+$`)
	nameLike     = regexp.MustCompile(`^[\w ./:,\x00-]*$`)
)

// isWord reports whether other texts may hold a value by chance, as they do "admin" and 5432.
func isWord(value string) bool { return len(value) <= 14 && plainWord.MatchString(value) }

// isBlank reports whether a value says only that there is none, or switches something on or off.
func isBlank(value string) bool {
	blanks := []string{"", "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "~", "{}", "[]", Mark}
	isMask := strings.Trim(value, "*.") == "" || len(value) > 2 && strings.Trim(value, "xX") == ""
	return isMask || len(value) <= len(Mark) && slices.Contains(blanks, strings.ToLower(strings.TrimSuffix(value, ".")))
}

// IsOpaque reports whether a value has a stretch that looks generated, and so is in no other text by chance.
func IsOpaque(value string) bool {
	for run := range strings.FieldsFuncSeq(value, isPunctuation) {
		var digits, capitals int
		for _, c := range run {
			switch {
			case unicode.IsDigit(c):
				digits++
			case unicode.IsUpper(c):
				capitals++
			}
		}
		mixesDigits := len(run) >= 7 && digits > 0 && digits < len(run)
		mixesCases := len(run) >= 12 && capitals*4 > len(run) && capitals < len(run)
		if mixesDigits || mixesCases {
			return true
		}
	}
	return false
}

func isPunctuation(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// isNameByte reports whether a byte may be in the name of a setting.
func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func isNumber(value string) bool { return value != "" && strings.Trim(value, "0123456789") == "" }

// isPortLike reports whether a value is a number of a port's size.
func isPortLike(value string) bool { return len(value) <= 5 && isNumber(value) }
