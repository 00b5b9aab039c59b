package images

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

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

// inspectBinary checks that a program of the user's can run on the node, and returns its digest.
func inspectBinary(path string) (string, error) {
	remedy := "build it with CGO_ENABLED=0 GOOS=linux GOARCH=" + runtime.GOARCH
	program, err := elf.Open(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("%s is not a Linux program; %s", path, remedy)
	}
	defer func() { _ = program.Close() }()

	if program.OSABI != elf.ELFOSABI_NONE && program.OSABI != elf.ELFOSABI_LINUX {
		return "", fmt.Errorf("%s is built for %s, not Linux; %s", path, program.OSABI, remedy)
	}
	machines := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}
	if want, known := machines[runtime.GOARCH]; known && program.Machine != want {
		return "", fmt.Errorf("%s is built for %s, and the node is %s; %s", path, program.Machine, runtime.GOARCH, remedy)
	}
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			return "", fmt.Errorf("%s needs shared libraries, which its image may lack; %s", path, remedy)
		}
	}
	return digestOfFile(path)
}
