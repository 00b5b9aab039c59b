package helmbin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/command"
)

const condaPackage = "kubernetes-helm"

// condaForge is reached through the user's own client, which knows their mirror and checks each package.
type condaForge struct{}

func (condaForge) String() string { return "conda-forge" }

// conda leaves the user's environments and package cache alone.
func conda(scratch, verb string, args ...string) (command.Command, error) {
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err == nil {
			run := command.New(client, append([]string{verb, "--override-channels", "-c", "conda-forge"}, args...)...)
			run.Env = []string{"CONDA_PKGS_DIRS=" + filepath.Join(scratch, "packages"), "MAMBA_REGISTER_ENVS=false", "CONDA_REGISTER_ENVS=false"}
			return run, nil
		}
	}
	return command.Command{}, errors.New("none of micromamba, mamba and conda is on the PATH; " +
		"install one, as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html says")
}

func (condaForge) get(ctx context.Context, version, out string) error {
	prefix := filepath.Join(filepath.Dir(out), "prefix")
	create, err := conda(filepath.Dir(out), "create", "--yes", "--no-deps", "--prefix", prefix, condaPackage+"=="+version)
	if err != nil {
		return err
	}
	if err := create.Run(ctx); err != nil {
		return err
	}
	program, err := filepath.EvalSymlinks(filepath.Join(prefix, "bin", "helm"))
	if err != nil {
		return err
	}
	return os.Rename(program, out)
}

func (condaForge) releases(ctx context.Context, scratch string) (versions []string, err error) {
	search, err := conda(scratch, "search", "--json", condaPackage)
	if err != nil {
		return nil, err
	}
	output, err := search.Output(ctx)
	if err != nil {
		return nil, err
	}
	type builds []struct{ Version string }
	var found struct {
		Mamba struct{ Pkgs builds } `json:"result"`
		Conda builds                `json:"kubernetes-helm"`
	}
	if err := json.Unmarshal([]byte(output), &found); err != nil {
		return nil, fmt.Errorf("%s search: %w", search.Name, err)
	}
	for _, build := range append(found.Mamba.Pkgs, found.Conda...) {
		versions = append(versions, build.Version)
	}
	return versions, nil
}
