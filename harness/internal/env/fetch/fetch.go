// Package fetch gets the files and programs from which the environment is made.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// largestFile bounds a download, and a file that is unpacked from one.
const largestFile = 256 << 20

// URL gives the body of an answer with status 200.
func URL(ctx context.Context, transport http.RoundTripper, url string, timeout time.Duration) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: transport, Timeout: timeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return ReadAll(response.Body)
}

// ReadAll refuses a file that is too large to be what was asked for.
func ReadAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, largestFile+1))
	if len(content) > largestFile {
		return nil, fmt.Errorf("the file is larger than %d MiB", largestFile>>20)
	}
	return content, err
}

// Conda asks conda-forge through the user's own client, which knows their mirror and checks each package.
// It leaves their environments and package cache alone.
func Conda(ctx context.Context, scratch, verb string, args ...string) (output string, err error) {
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err == nil {
			run := command.New(client, append([]string{verb, "--override-channels", "-c", "conda-forge"}, args...)...)
			run.Env = []string{"CONDA_PKGS_DIRS=" + filepath.Join(scratch, "packages"), "MAMBA_REGISTER_ENVS=false", "CONDA_REGISTER_ENVS=false"}
			return run.Output(ctx)
		}
	}
	return "", errors.New("none of micromamba, mamba and conda is on the PATH; " +
		"install one, as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html says")
}

// Programs unpacks conda-forge's packages ("name=version") under scratch, and gives the folder of their programs.
func Programs(ctx context.Context, scratch string, packages ...string) (string, error) {
	prefix := filepath.Join(scratch, "conda")
	if _, err := Conda(ctx, scratch, "create", append([]string{"--yes", "--no-deps", "--prefix", prefix}, packages...)...); err != nil {
		return "", fmt.Errorf("get %s: %w", strings.Join(packages, ", "), err)
	}
	return filepath.Join(prefix, "bin"), nil
}
