package helmbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/engine/helmcmd"
)

// locate finds each binary in the working folder, or else on the PATH.
func locate(binaries []string) (paths []string, problems error) {
	for _, binary := range binaries {
		path := binary
		if info, err := os.Stat(binary); err == nil && !info.IsDir() && filepath.Base(binary) == binary {
			path = "./" + binary
		}
		path, err := exec.LookPath(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if cause, is := errors.AsType[*exec.Error](err); is {
			err = cause.Err // without the name of the program, which exec.Error repeats
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("--helm-binary %s: %w", binary, err))
		}
		paths = append(paths, path)
	}
	return paths, problems
}

// givenVersions holds the user's binaries by the version that each reports.
func (s *Store) givenVersions(ctx context.Context) (map[string]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byVersion != nil {
		return s.byVersion, nil
	}
	byVersion := map[string]string{}
	for _, path := range s.given {
		version, err := reportedVersion(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("--helm-binary: %w", err)
		}
		if other, taken := byVersion[version]; taken && other != path {
			return nil, fmt.Errorf("--helm-binary: %s and %s are both Helm %s", other, path, version)
		}
		byVersion[version] = path
	}
	s.byVersion = byVersion
	return byVersion, nil
}

var buildInfo = regexp.MustCompile(`version\.BuildInfo\{Version:"([^"+]+)`)

func reportedVersion(ctx context.Context, path string) (string, error) {
	const answersWithin = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, answersWithin)
	defer cancel()
	home, remove, err := helmcmd.NewHome(ctx)
	if err != nil {
		return "", err
	}
	defer remove()
	output, err := home.Command(ctx, path, "version").CombinedOutput()
	if err != nil {
		return "", errors.New(strings.TrimSuffix(fmt.Sprintf("%s version: %v: %s", path, err, command.LastLines(string(output))), ": "))
	}
	if match := buildInfo.FindSubmatch(output); match != nil {
		if version, err := semver.NewVersion(string(match[1])); err == nil {
			return version.String(), nil
		}
	}
	return "", fmt.Errorf("%s is not Helm 3 or Helm 4: its version is %.100q", path, strings.TrimSpace(string(output)))
}
