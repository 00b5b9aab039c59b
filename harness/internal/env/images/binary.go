package images

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
)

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
