package images

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

// A tool is a program that assembly needs, and the way to get it.
type tool struct{ name, install string }

func mmdebstrap() tool {
	return tool{"mmdebstrap", "run: sudo apt-get install -y mmdebstrap debian-archive-keyring"}
}

func micromamba() tool {
	return tool{"micromamba", "install it as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html says"}
}

func goTool() tool { return tool{"go", "install it from https://go.dev/dl"} }

// require names every missing tool at once, before anything slow starts.
func require(tools ...tool) error {
	var missing []error
	for _, t := range tools {
		if _, err := exec.LookPath(t.name); err != nil {
			missing = append(missing, fmt.Errorf("%s is not on the PATH; %s", t.name, t.install))
		}
	}
	return errors.Join(missing...)
}

// requireAssembly is require for an image that starts from Debian's packages.
func requireAssembly(more ...tool) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("%w: no registry answers, and only Linux can assemble images; give a --registry-mirror", ErrUnavailable)
	}
	return require(append(more, mmdebstrap())...)
}

// CanAssemble says what the assembly of every image would lack.
func CanAssemble() error { return requireAssembly(goTool(), micromamba()) }
