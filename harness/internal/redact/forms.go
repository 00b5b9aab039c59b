package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// formsOf lists the ways in which a template or a program may print a value.
func formsOf(value string) []string {
	const longest = 16 << 10
	if len(value) < shortest || len(value) > longest {
		return []string{value}
	}
	inJSON, _ := json.Marshal(value) // it is a string
	forms := []string{
		value, escaped(value), escaped(escaped(value)), string(inJSON[1 : len(inJSON)-1]), html.EscapeString(value),
		strings.ReplaceAll(value, "'", "''"), strings.ReplaceAll(value, "'", `'\''`), strings.ReplaceAll(escaped(value), "'", `\'`),
		strings.ReplaceAll(strings.ReplaceAll(escaped(value), `\"`, `"`), "'", `\'`), // as a schema's error quotes it
		url.QueryEscape(value), url.PathEscape(value), url.User(value).String(), strings.ReplaceAll(url.QueryEscape(value), "+", "%20"),
		strings.Join(strings.Fields(value), " "), // as a finding quotes it
		hex.EncodeToString([]byte(value)),
	}
	if !isWord(value) {
		// YAML takes a leading * or ! for syntax, and its errors quote the rest.
		forms = append(forms, strings.TrimFunc(value, isPunctuation))
	}
	if IsOpaque(value) {
		forms = append(forms, strings.ToLower(value), strings.ToUpper(value))
	}
	forms = slices.Concat(forms, numberForms(value), base64Forms(value))
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < shortest })
}

func escaped(value string) string {
	quoted := strconv.Quote(value)
	return quoted[1 : len(quoted)-1]
}

// numberForms covers Helm's reading of a number as a float, which turns 440918273 into 4.40918273e+08, and the way back.
func numberForms(value string) []string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil
	}
	// A schema's error writes it for a reader, as 440,918,273 or as 4.40918273×10⁰⁸.
	english := message.NewPrinter(language.English)
	return []string{
		strconv.FormatFloat(number, 'f', -1, 64), strconv.FormatFloat(number, 'g', -1, 64), english.Sprint(number), english.Sprintf("%.0f", number),
	}
}

// base64Forms covers a value alone, and at each offset within a longer text such as user:password.
// It covers each line of those too, as the base64 command wraps them.
func base64Forms(value string) (forms []string) {
	const shortestPart, wrap = 8, 76
	for _, whole := range []string{value, value + "\n"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(whole))
		forms = append(forms, encoded, base64.RawURLEncoding.EncodeToString([]byte(whole)))
		for line := range slices.Chunk([]byte(encoded), wrap) {
			if len(line) >= shortestPart {
				forms = append(forms, string(line))
			}
		}
	}
	for offset := range 3 {
		inner := value[offset:]
		if part := base64.StdEncoding.EncodeToString([]byte(inner[:len(inner)/3*3])); len(part) >= shortestPart {
			forms = append(forms, part)
		}
	}
	return forms
}

// decoded gives the text that a value is the base64 of, if it is that of a text.
func decoded(value string) (string, bool) {
	const shortestEncoded = 8
	if len(value) < shortestEncoded || len(value)%4 != 0 {
		return "", false
	}
	data, err := base64.StdEncoding.DecodeString(value)
	isBinary := func(c rune) bool { return c > unicode.MaxASCII || unicode.IsControl(c) && !unicode.IsSpace(c) }
	if err != nil || !utf8.Valid(data) || strings.ContainsFunc(string(data), isBinary) {
		return "", false
	}
	return string(data), true
}
