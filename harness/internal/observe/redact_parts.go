package observe

import (
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	urlScheme = regexp.MustCompile(`\w://`)
	userInfo  = regexp.MustCompile(`([\w.%+-]*):([^\s"']+)@`)
	// A host follows a scheme or a user, comes before a port, or is the whole value.
	hostName = regexp.MustCompile(`(?://|@tcp\(|@)([\w.-]+)|([\w.-]+):\d{2,5}\b|^([\w-]+(?:\.[\w-]+)+)\s*$`)
	// A setting is a key and its value in a connection string, a query or a config file.
	hostSetting   = regexp.MustCompile(`(?i)(?:host|hostname|server|addr|address|endpoint)` + settingValue)
	secretSetting = regexp.MustCompile(`(?i)(?:password|passwd|pass|pwd|secret|token|key|auth|credentials?)` + settingValue)
	tokenText     = regexp.MustCompile(`[[:alnum:]][\w.+-]*[[:alnum:]]`)
)

const settingValue = `["']?[ \t]*[:=][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"';,&]+))`

// partsOf lists the pieces of a value that a program may print alone: its hosts, its credentials, and tokens that are no ordinary words.
func partsOf(value string) (parts []string) {
	// A scheme's colon would be taken for the one before a password.
	bare := urlScheme.ReplaceAllString(value, " //")
	for _, credential := range slices.Concat(groups(userInfo, bare), groups(secretSetting, value)) {
		decoded, _ := url.PathUnescape(credential)
		parts = slices.Concat(parts, formsOf(credential), formsOf(decoded))
	}
	for _, host := range slices.Concat(groups(hostName, userInfo.ReplaceAllString(bare, "@")), groups(hostSetting, value)) {
		if address := net.ParseIP(host); address.IsLoopback() || address.IsUnspecified() || host == "localhost" {
			continue
		}
		// Findings name a Service after a host's first label.
		first, _, _ := strings.Cut(host, ".")
		parts = append(parts, host, strings.ToLower(host), first, strings.ToLower(first))
	}
	// A config file or a script is full of short tokens that are no secret.
	shortest, isFile := 6, strings.Contains(strings.TrimSpace(value), "\n")
	if isFile {
		shortest = 16
	}
	for _, word := range tokenText.FindAllString(value, -1) {
		hasLetter, hasDigit := strings.ToLower(word) != strings.ToUpper(word), strings.ContainsAny(word, "0123456789")
		if len(word) >= shortest && hasLetter && (hasDigit || !isFile && strings.ContainsAny(word, "._-")) {
			parts = append(parts, word)
		}
	}
	// YAML takes a leading * or ! for syntax, and its errors quote the rest.
	return append(parts, formsOf(strings.TrimFunc(value, isPunctuation))...)
}

// groups lists what the groups of a pattern match anywhere in a text.
func groups(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1:]...)
	}
	return slices.DeleteFunc(found, func(group string) bool { return group == "" })
}
