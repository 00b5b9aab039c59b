package helmbin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/env/fetch"
)

const condaPackage = "kubernetes-helm"

type condaForge struct{}

func (condaForge) String() string { return "conda-forge" }

func (condaForge) get(ctx context.Context, version, out string) error {
	programs, err := fetch.Programs(ctx, filepath.Dir(out), condaPackage+"=="+version)
	if err != nil {
		return err
	}
	program, err := filepath.EvalSymlinks(filepath.Join(programs, "helm"))
	if err != nil {
		return err
	}
	return os.Rename(program, out)
}

func (condaForge) releases(ctx context.Context, scratch string) (versions []string, err error) {
	output, err := fetch.Conda(ctx, scratch, "search", "--json", condaPackage)
	if err != nil {
		return nil, err
	}
	type builds []struct{ Version string }
	var found struct {
		Mamba struct{ Pkgs builds } `json:"result"`
		Conda builds                `json:"kubernetes-helm"`
	}
	if err := json.Unmarshal([]byte(output), &found); err != nil {
		return nil, fmt.Errorf("the answer to its search: %w", err)
	}
	for _, build := range append(found.Mamba.Pkgs, found.Conda...) {
		versions = append(versions, build.Version)
	}
	return versions, nil
}
