package redact

import (
	"slices"
	"strings"
)

// addressMask is what Go's own errors have in the place of a URL's password. Unlike Mark, it leaves a URL valid.
const addressMask = "xxxxx"

// Address is a URL without its password, and without a token as its user or in its query. Any other text stays as it is.
func Address(address string) string {
	if !strings.Contains(address, "://") {
		return address
	}
	return masked(address, slices.DeleteFunc(placesIn(address), func(p secretSpan) bool { return p.guessed }), addressMask)
}
