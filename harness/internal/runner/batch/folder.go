package batch

import (
	"os"
	"path/filepath"
)

// repositoryRoot is what annotations and SARIF name a chart's files from. Chart is an absolute path.
// That is GitHub's workspace if a repository is checked out right there, even around a submodule; else the nearest repository around the chart;
// else the workspace or the working directory.
func repositoryRoot(chart string) string {
	isRoot := func(folder string) bool {
		_, err := os.Lstat(filepath.Join(folder, ".git"))
		return err == nil
	}
	workspace := os.Getenv("GITHUB_WORKSPACE")
	if workspace != "" && isRoot(workspace) {
		return workspace
	}
	for folder := chart; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if isRoot(folder) {
			return folder
		}
	}
	return workspace
}
