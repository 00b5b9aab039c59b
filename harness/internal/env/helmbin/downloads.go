package helmbin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/env/fetch"
)

const (
	// answerTimeout bounds a small request, so that a firewall which drops packets does not hold up the next source.
	answerTimeout   = 15 * time.Second
	downloadTimeout = 10 * time.Minute
)

// errChecksum is final: a download that was changed on its way must not pass unseen.
var errChecksum = errors.New("does not match its checksum")

// downloads are the Helm project's own.
type downloads struct {
	transport http.RoundTripper
	// files is the URL under which the archives are, and index that of the list of releases.
	files, index string
}

func helmDownloads(transport http.RoundTripper) downloads {
	return downloads{transport, "https://get.helm.sh", "https://api.github.com/repos/helm/helm/releases"}
}

func (downloads) String() string { return "Helm's downloads" }

var sha256Sum = regexp.MustCompile(`^[0-9a-f]{64}\b`)

func (d downloads) get(ctx context.Context, version, out string) error {
	url := fmt.Sprintf("%s/helm-v%s-%s-%s.tar.gz", d.files, version, runtime.GOOS, runtime.GOARCH)
	published, err := fetch.URL(ctx, d.transport, url+".sha256", answerTimeout)
	if err != nil {
		return err
	}
	want := string(sha256Sum.Find(published))
	if want == "" {
		return fmt.Errorf("%s.sha256 holds no checksum", url) // a proxy's own page, for one
	}
	archive, err := fetch.URL(ctx, d.transport, url, downloadTimeout)
	if err != nil {
		return err
	}
	if have := fmt.Sprintf("%x", sha256.Sum256(archive)); have != want {
		return fmt.Errorf("%s %w: its SHA-256 is %s, and should be %s", url, errChecksum, have, want)
	}
	program, err := extract(archive)
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	return os.WriteFile(out, program, 0o700)
}

func extract(archive []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		switch header, err := files.Next(); {
		case errors.Is(err, io.EOF):
			return nil, errors.New("it holds no helm command")
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeReg && path.Base(header.Name) == "helm":
			return fetch.ReadAll(files)
		}
	}
}

func (d downloads) releases(ctx context.Context, _ string) (versions []string, err error) {
	const perPage, mostPages = 100, 20
	for page := 1; page <= mostPages; page++ {
		body, err := fetch.URL(ctx, d.transport, fmt.Sprintf("%s?per_page=%d&page=%d", d.index, perPage, page), answerTimeout)
		if err != nil {
			return nil, err
		}
		var releases []struct {
			Tag string `json:"tag_name"`
		}
		if err := json.Unmarshal(body, &releases); err != nil {
			return nil, fmt.Errorf("%s: %w", d.index, err)
		}
		for _, release := range releases {
			versions = append(versions, strings.TrimPrefix(release.Tag, "v"))
		}
		if len(releases) < perPage {
			break
		}
	}
	return versions, nil
}
