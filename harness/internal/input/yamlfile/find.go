package yamlfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Find gives the path of a folder's file of that name, in any letter case and with .yaml or .yml. It is empty if there is none.
func Find(folder, name string) (string, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var found []string
	for _, entry := range entries {
		if own := strings.ToLower(entry.Name()); own == name || own == strings.TrimSuffix(name, ".yaml")+".yml" {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("there are both %s, and only one can hold: remove the other", strings.Join(found, " and "))
	}
	return strings.Join(found, ""), err
}
