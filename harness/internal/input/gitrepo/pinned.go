package gitrepo

import (
	"context"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var commitName = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Pinned gives the commit of a tag, of the highest tag in a range, or of a commit's own name. It is empty for a branch, and for what is not here.
func (r Repository) Pinned(ctx context.Context, revision string) (commit string, isBranch bool) {
	if revision == "" || revision == "HEAD" || strings.HasPrefix(revision, "refs/heads/") {
		return "", true
	}
	refs, _ := r.git("for-each-ref", "--format=%(refname)").Output(ctx) // with none, nothing is found
	tag := "refs/tags/" + strings.TrimPrefix(revision, "refs/tags/")
	for ref := range strings.FieldsSeq(refs) {
		_, remoteBranch, _ := strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		isBranch = isBranch || ref == "refs/heads/"+revision || strings.HasPrefix(ref, "refs/remotes/") && remoteBranch == revision
		if ref == tag {
			return r.Commit(ctx, tag), false
		}
	}
	if isBranch {
		return "", true
	}
	if commitName.MatchString(revision) {
		return r.Commit(ctx, revision), false
	}
	if wanted, err := semver.NewConstraint(revision); err == nil && highestTag(refs, wanted) != "" {
		return r.Commit(ctx, highestTag(refs, wanted)), false
	}
	return "", false
}
