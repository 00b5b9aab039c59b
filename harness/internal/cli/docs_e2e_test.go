//go:build e2e

package cli

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// testDocs runs each line of the docs' sh blocks in a copy of docs/examples, on one engine unless the line names others.
func testDocs(t *testing.T) {
	g := NewWithT(t)
	checkout, err := filepath.Abs("../../..")
	g.Expect(err).NotTo(HaveOccurred())
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	g.Expect(err).NotTo(HaveOccurred())
	var blocks []string
	for _, page := range append(pages, checkout+"/README.md") {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
			blocks = append(blocks, string(block[1]))
		}
	}
	deletes := func(block string) bool { return strings.Contains(block, "cluster down") }
	last := slices.IndexFunc(blocks, deletes)
	g.Expect(last).NotTo(Equal(-1))

	bin := t.TempDir()
	self, err := os.Executable()
	g.Expect(errors.Join(err, os.Symlink(self, bin+"/seatrial"))).To(Succeed())
	// This test is itself part of make e2e, so a target is only looked up.
	script := func(block string) string { return `make() { command make -n -C "$CHECKOUT" "$@"; }` + "\n" + block }
	try := func(t *testing.T, block string) {
		folder := t.TempDir()
		NewWithT(t).Expect(os.CopyFS(folder, os.DirFS(checkout+"/docs/examples"))).To(Succeed())
		NewWithT(t).Expect(command.Command{Name: "bash", Args: []string{"-ec", script(block)}, Dir: folder, Stdout: t.Output(), Env: []string{
			asCommand + "=1", "CHECKOUT=" + checkout, "PATH=" + bin + ":" + os.Getenv("PATH"), "SEATRIAL_ENGINES=helm4",
		}}.Run(t.Context())).To(Succeed(), block)
	}
	t.Run("side by side", func(t *testing.T) {
		for _, block := range slices.DeleteFunc(slices.Clone(blocks), deletes) {
			t.Run(strings.Join(strings.Fields(block)[:2], " "), func(t *testing.T) {
				t.Parallel()
				try(t, block)
			})
		}
	})
	try(t, blocks[last])
}
