package container

import (
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDetectAsksEachRuntime(t *testing.T) {
	const answers, refuses = "echo 26.1", "echo no daemon >&2; exit 1"
	for name, test := range map[string]struct {
		docker, podman, forced string
		want                   Runtime
		problem                string
	}{
		"Docker comes first":      {docker: answers, podman: answers, want: Docker},
		"a client with no daemon": {docker: refuses, podman: answers, want: Podman},
		"a silent client":         {docker: "echo", podman: answers, want: Podman},
		"forced":                  {docker: answers, podman: answers, forced: "podman", want: Podman},
		"forced and down":         {docker: refuses, podman: answers, forced: "docker", problem: "no daemon"},
		"neither":                 {docker: refuses, podman: refuses, problem: "no container runtime answers"},
		"unknown":                 {docker: answers, podman: answers, forced: "lxc", problem: "want docker or podman"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			for client, script := range map[string]string{"docker": test.docker, "podman": test.podman} {
				g.Expect(os.WriteFile(filepath.Join(dir, client), []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
			}
			t.Setenv("PATH", dir)
			t.Setenv(podmanConfVariable, os.DevNull)
			t.Setenv(runtimeVariable, test.forced)

			got, err := Detect(t.Context())
			if test.problem != "" {
				g.Expect(err).To(MatchError(ContainSubstring(test.problem)))
				return
			}
			g.Expect(got, err).To(Equal(test.want))
		})
	}
}

func TestLoadGivesTheRuntimeNoPathToOpen(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "docker"), []byte("#!/bin/sh\nread -r text; [ \"$* $text\" = 'load layers' ]"), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "node.tar"), []byte("layers\n"), 0o600)).To(Succeed())
	t.Setenv("PATH", dir)
	g.Expect(Docker.Load(t.Context(), filepath.Join(dir, "node.tar"))).To(Succeed())
}

func TestARefusalIsExplainedOnlyByARemoteDaemon(t *testing.T) {
	g := NewWithT(t)
	refused := &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	for _, host := range []string{"tcp://docker:2375", "ssh://builder"} {
		t.Setenv("DOCKER_HOST", host)
		g.Expect(Docker.ExplainRefusal(refused)).To(And(MatchError(refused), MatchError(ContainSubstring("DOCKER_HOST"))))
		g.Expect(Docker.ExplainRefusal(os.ErrPermission)).To(BeIdenticalTo(os.ErrPermission))
	}
	for _, host := range []string{"", "unix:///run/docker.sock"} {
		t.Setenv("DOCKER_HOST", host)
		g.Expect(Docker.ExplainRefusal(refused)).To(BeIdenticalTo(refused))
	}
}

func TestLacksSysResource(t *testing.T) {
	g := NewWithT(t)
	g.Expect(lacksSysResource([]byte("CapPrm:\t000001ffffffffff\nCapEff:\t000001fffeffffff\n"))).To(BeTrue())
	g.Expect(lacksSysResource([]byte("CapEff:\t000001ffffffffff\n"))).To(BeFalse())
}

func TestPodmanGetsNoLimitOnProcessesUnlessTheUserHasSettings(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv(podmanConfVariable, "")
	t.Setenv(podmanOverrideVariable, "")
	g.Expect(Podman.Configure(t.Context())).To(Succeed())
	g.Expect(os.ReadFile(os.Getenv(podmanConfVariable) + os.Getenv(podmanOverrideVariable))).To(MatchRegexp(`pids_limit = (0|-1)`))

	t.Setenv(podmanOverrideVariable, "theirs")
	g.Expect(setPodmanConf(t.Context(), podmanOverrideVariable, podmanOverride)).To(Succeed())
	g.Expect(os.Getenv(podmanOverrideVariable)).To(Equal("theirs"))
}
