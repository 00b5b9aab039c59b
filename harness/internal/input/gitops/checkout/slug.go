package checkout

import (
	"regexp"
	"strings"
)

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug joins the words of a text with hyphens, in lower case, as the templates of ApplicationSets and ResourceSets can.
func Slug(text string, longest int, cutsBetweenWords bool) string {
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if len(slug) <= longest {
		return slug
	}
	if at := strings.LastIndex(slug[:longest+1], "-"); cutsBetweenWords && at > 0 {
		longest = at
	}
	return strings.TrimRight(slug[:longest], "-")
}
