package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

// start runs this test binary as the command.
func start(t *testing.T, args ...string) *gexec.Session {
	command := exec.Command(os.Args[0], args...) //nolint:noctx // it is ended below, politely, so that it cleans up
	command.Env = append(os.Environ(), asCommand+"=1")
	session, err := gexec.Start(command, t.Output(), t.Output())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { <-session.Interrupt().Exited })
	return session
}

func TestASecondInterruptLeavesAtOnce(t *testing.T) {
	g := NewWithT(t)
	// Reading a pipe that stays silent is work that the first interrupt cannot end.
	pipe := filepath.Join(t.TempDir(), "report.json")
	g.Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
	session := start(t, "report", pipe)
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(writer.Close()).To(Succeed()) }()

	g.Eventually(session.Interrupt().Err, time.Minute).Should(gbytes.Say("Interrupt again"))
	g.Consistently(session).ShouldNot(gexec.Exit())
	g.Eventually(session.Interrupt(), time.Minute).Should(gexec.Exit(130))
}
