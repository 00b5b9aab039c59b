package observe

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// sectionTexts lists the values of a Secret's data or stringData. A template that forgot its quotes may have put anything there.
func sectionTexts(section any) (texts []string) {
	entries, isMap := section.(map[string]any)
	if !isMap {
		return scalarTexts(section)
	}
	for _, entry := range entries {
		texts = append(texts, scalarTexts(entry)...)
	}
	return texts
}

func scalarTexts(value any) (texts []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, child := range value {
			texts = append(append(texts, key), scalarTexts(child)...)
		}
	case []any:
		for _, child := range value {
			texts = append(texts, scalarTexts(child)...)
		}
	default:
		texts = []string{fmt.Sprint(value)}
	}
	return texts
}

// formsOf lists the ways in which a program may print a value.
func formsOf(value string) []string {
	// Hiding the two truth values would protect nothing, and would garble every status.
	if len(value) < shortestSecret || value == "true" || value == "false" {
		return nil
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // it is a string
	forms := []string{
		value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(value, "'", "''"),
		url.QueryEscape(value), url.PathEscape(value), url.User(value).String(),
		strings.Join(strings.Fields(value), " "), // as a finding quotes it
	}
	// A log holds only its last lines, so each line of a value counts by itself.
	for line := range strings.Lines(value) {
		forms = append(forms, strings.TrimSpace(line))
	}
	return slices.Concat(forms, numberForms(value), base64Forms(value))
}

// numberForms covers Helm's reading of a number as a float, which turns 440918273 into 4.40918273e+08, and the way back.
func numberForms(value string) []string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil
	}
	return []string{strconv.FormatFloat(number, 'f', -1, 64), strconv.FormatFloat(number, 'g', -1, 64)}
}

// base64Forms covers a value alone, and at each offset within a longer text such as user:password.
// It covers each line of those too, as the base64 command wraps them.
func base64Forms(value string) (forms []string) {
	const shortestPart, wrap = 8, 76
	for _, whole := range []string{value, value + "\n"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(whole))
		forms = append(forms, encoded)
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

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
