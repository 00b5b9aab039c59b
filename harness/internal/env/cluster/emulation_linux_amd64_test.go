package cluster

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheProbeRunsOnlyWhereItsArchitectureDoes(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	try := func(program []byte) error {
		shell := exec.CommandContext(t.Context(), "bash", "-c", tryProgram, "bash", folder)
		shell.Stdin = bytes.NewReader(program)
		return shell.Run()
	}
	g.Expect(try(amd64Exit())).To(Succeed())

	const machineAt = 18
	foreign := amd64Exit()
	foreign[machineAt] = byte(elf.EM_VAX)
	g.Expect(try(foreign)).NotTo(Succeed())
	g.Expect(os.ReadDir(folder)).To(BeEmpty())
}
