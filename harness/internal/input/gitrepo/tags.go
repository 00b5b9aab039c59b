package gitrepo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Tagged is a file as a tag has it.
type Tagged struct {
	Tag     string
	Content []byte
}

// Tags lists the repository's, the newest first.
func (r Repository) Tags(ctx context.Context) ([]string, error) {
	listed, err := r.git("tag", "--list", "--no-column", "--sort=-version:refname", "--sort=-creatordate").Output(ctx)
	return strings.Fields(listed), err
}

// FileAt reads a file at each of the tags that has it, with one run of git however many there are. The file's path is from the root.
func (r Repository) FileAt(ctx context.Context, tags []string, file string) (found []Tagged, err error) {
	var asked, printed strings.Builder
	for _, tag := range tags {
		fmt.Fprintf(&asked, "refs/tags/%s:%s\n", tag, file)
	}
	batch := r.git("cat-file", "--batch=%(objectsize)")
	batch.Stdin, batch.Stdout = strings.NewReader(asked.String()), &printed
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	answers := bufio.NewReader(strings.NewReader(printed.String()))
	for _, tag := range tags {
		heading, err := answers.ReadString('\n')
		if strings.HasSuffix(heading, " missing\n") {
			continue
		}
		var size int
		if err == nil {
			_, err = fmt.Sscan(heading, &size)
		}
		content := make([]byte, size+len("\n"))
		if err == nil {
			_, err = io.ReadFull(answers, content)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s at %s: %w", file, tag, err)
		}
		found = append(found, Tagged{tag, content[:size]})
	}
	return found, nil
}
