package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// goModule is a module in Go's own cache.
type goModule struct {
	Dir, Sum, GoModSum, Error string
}

// goCommand runs go for the node's platform, whatever workspace or target the user has set.
func goCommand(dir string, args ...string) command.Command {
	cmd := command.New("go", args...)
	cmd.Dir = dir
	cmd.Env = []string{"GOOS=linux", "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-buildvcs=false"}
	return cmd
}

func downloadModule(ctx context.Context, scratch, path, version string) (goModule, error) {
	var module goModule
	answer, err := goCommand(scratch, "mod", "download", "-json", path+"@"+version).Output(ctx)
	decodeErr := json.Unmarshal([]byte(answer), &module)
	if module.Error != "" {
		err = errors.New(module.Error)
	} else if err == nil {
		err = decodeErr
	}
	if err != nil {
		return goModule{}, fmt.Errorf("download the Go module %s@%s: %w", path, version, err)
	}
	return module, nil
}

// buildProgram writes a module's files under scratch, builds its main package, and returns the program's path.
func buildProgram(ctx context.Context, scratch string, files map[string]string, arch, linkFlags string) (string, error) {
	dir, program := filepath.Join(scratch, "module"), filepath.Join(scratch, "program")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	// Without inlining and debug data, a cold build is much quicker.
	build := goCommand(dir, "build", "-trimpath", "-gcflags=all=-l -dwarf=false", "-ldflags=-s -w "+linkFlags, "-o", program)
	// An interrupted go leaves its work folder behind.
	build.Env = append(build.Env, "GOTMPDIR="+scratch, "GOARCH="+arch)
	return program, build.Run(ctx)
}
