package analysis

import (
	"regexp"
	"strings"
	"sync"
)

var lowerCaseWord = regexp.MustCompile(`\b[a-z]+\b`)

// Vocabulary holds the words that the rules are described in. Callers must not change it.
var Vocabulary = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, rule := range Rules() {
		for _, word := range lowerCaseWord.FindAllString(strings.Join([]string{rule.Cause, rule.Fix, rule.Engines, rule.Gravity()}, " "), -1) {
			words[word] = true
		}
	}
	return words
})
