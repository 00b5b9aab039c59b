package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/offline"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// Remotes lists the URLs of the repository's remotes.
func (r Repository) Remotes(ctx context.Context) (urls []string) {
	listed, _ := r.git("config", "--get-regexp", `^remote\..*\.url$`).Output(ctx) // it fails if there is none
	for line := range strings.Lines(listed) {
		_, address, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, address)
	}
	return urls
}

// Clone writes the files of one revision of a remote repository into an empty folder, with the user's credentials and no prompt.
// The revision is a branch, a tag, a commit, or a range of tags. It is the default branch if empty.
// With isOffline, it refuses any repository beyond loopback with offline.ErrRefused, and follows no redirect.
func Clone(ctx context.Context, address, revision, into string, isOffline bool) error {
	var options []string
	if isOffline {
		// The user's config may put another address in its place.
		asked, err := Repository{into}.git("ls-remote", "--get-url", "--", address).Output(ctx)
		if err != nil {
			asked = address
		}
		if err := offline.Check(asked); err != nil {
			return err
		}
		options = []string{"-c", "http.followRedirects=false", "-c", "http.proxy=", "-c", "lfs.fetchexclude=*"}
	}
	shown := redact.Address(address)
	git := func(args ...string) (string, error) {
		step := Repository{into}.git(slices.Concat(options, args)...)
		// The address comes from a file, so it may not name a program or a folder of this machine.
		step.Env = append(step.Env, "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git")
		output, err := step.Output(ctx)
		if err != nil {
			return "", fmt.Errorf("clone %s: %s", shown, strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), address, shown)), " "))
		}
		return output, nil
	}
	if _, err := git("init", "--quiet"); err != nil {
		return err
	}
	if wanted, err := semver.NewConstraint(revision); err == nil && strings.ContainsAny(revision, "*xX^~<>=") {
		tags, err := git("ls-remote", "--tags", "--refs", "--", address)
		if err != nil {
			return err
		}
		revision = cmp.Or(highestTag(tags, wanted), revision)
	}
	if _, err := git("fetch", "--quiet", "--depth=1", "--", address, cmp.Or(revision, "HEAD")); err != nil {
		return err
	}
	_, err := git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	return err
}

func highestTag(listed string, wanted *semver.Constraints) (ref string) {
	var highest *semver.Version
	for _, word := range strings.Fields(listed) {
		tag, isTag := strings.CutPrefix(word, "refs/tags/")
		if version, err := semver.NewVersion(tag); isTag && err == nil && wanted.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			highest, ref = version, word
		}
	}
	return ref
}
