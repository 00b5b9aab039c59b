package images

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

func digestOf(content []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(content))
}

func digestOfFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest, _, err := v1.SHA256(file)
	return digest.String(), errors.Join(err, file.Close())
}

// readTree returns the content of each file under root, by its path from there.
// Printed with fmt, which sorts a map, it is an input for the cache.
func readTree(tree fs.FS, root string) (map[string]string, error) {
	tree, err := fs.Sub(tree, root)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	return files, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	})
}
