package images

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// condaPrograms unpacks conda-forge's packages ("name=version") under scratch,
// and returns the folder of their programs. It leaves the user's own environments alone.
func condaPrograms(ctx context.Context, scratch string, packages ...string) (string, error) {
	prefix := filepath.Join(scratch, "conda")
	create := command.New("micromamba", append([]string{
		"create", "--yes", "--no-deps", "--override-channels", "-c", "conda-forge", "--prefix", prefix,
	}, packages...)...)
	create.Env = []string{"CONDA_PKGS_DIRS=" + filepath.Join(scratch, "conda-packages"), "MAMBA_REGISTER_ENVS=false"}
	if err := create.Run(ctx); err != nil {
		return "", fmt.Errorf("get %s from conda-forge: %w", strings.Join(packages, ", "), err)
	}
	return filepath.Join(prefix, "bin"), nil
}
