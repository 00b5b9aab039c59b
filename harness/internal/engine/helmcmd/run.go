package helmcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

// program is one release of the command.
type program struct{ path, version string }

// run carries out one action. An error is Helm's claim, unless it is a helmsdk.Fault.
func (p program) run(call helmsdk.Call) error {
	args, err := arguments(engine.ID{Family: engine.Helm, Version: p.version, Options: call.Options}, call.Request)
	if err != nil {
		return helmsdk.Fault{Err: err}
	}
	home, remove, err := NewHome(call.Work)
	if err != nil {
		return helmsdk.Fault{Err: err}
	}
	defer remove()
	waits := &waitEnder{call: call}
	proxy, err := startProxy(call, waits)
	if err != nil {
		return helmsdk.Fault{Err: err}
	}
	defer proxy.close()
	if err := errors.Join(proxy.writeKubeconfig(home.path(kubeconfigFile)), os.WriteFile(home.path(chartFile), call.Chart.Archive(), 0o600)); err != nil {
		return helmsdk.Fault{Err: err}
	}

	running, kill := context.WithCancel(call.Work)
	defer kill()
	// An uninstall that waits for objects to go has nothing to wind down.
	defer context.AfterFunc(call.Waits, func() {
		if call.Action == result.Uninstall && waits.deleting.Load() {
			kill()
		}
	})()
	var stderr bytes.Buffer
	cmd := home.Command(running, p.path, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(call.Values.JSON), &stderr
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case running.Err() != nil:
		return helmsdk.ErrEndedEarly
	default:
		return p.failure(err, stderr.String(), waits.cut.Load())
	}
}

var (
	// errorText leaves out what the command puts before the SDK's words, and the log before that.
	errorText = regexp.MustCompile(`(?ms)^(?:Error: (?:(?:INSTALLATION|UPGRADE) FAILED: )?(.*)|(panic: [^\n]*))`)
	logLine   = regexp.MustCompile(`(?m)^(?:[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ |(?:time=\S+ )?level=[A-Z]+ ).*\n?`)
	notCharts = regexp.MustCompile(`(?i)^(unknown (shorthand )?flag|invalid argument "|kubernetes cluster unreachable)`)
)

// failure reads the error of a command that has failed. Cut marks one whose wait was ended.
func (p program) failure(err error, stderr string, cut bool) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	text := errorText.FindStringSubmatch(logLine.ReplaceAllString(stderr, ""))
	if !exited || !exit.Exited() || text == nil || notCharts.MatchString(text[1]) {
		return helmsdk.Fault{Err: fmt.Errorf("helm %s: %w: %s", p.version, err, command.LastLines(stderr))}
	}
	message := strings.TrimSpace(text[1] + text[2])
	if cut && !strings.Contains(message, helmsdk.ErrEndedEarly.Error()) {
		return fmt.Errorf("%s: %w", message, helmsdk.ErrEndedEarly)
	}
	return errors.New(message)
}
