package cli

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the output in each of testdata/commands/*.txtar")

// outputFile is the last file of an archive: every seatrial command of its script, all that it printed, and its exit status.
const outputFile = "output"

// TestCommands runs scripts in testscript's language, to which it adds the methods of terminal.
func TestCommands(t *testing.T) {
	files, _ := filepath.Glob("testdata/commands/*.txtar")
	NewWithT(t).Expect(files).NotTo(BeEmpty())
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			g := NewWithT(t)
			file, err := filepath.Abs(file)
			g.Expect(err).NotTo(HaveOccurred())
			archive, err := txtar.ParseFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			want := &archive.Files[len(archive.Files)-1]
			g.Expect(want.Name).To(Equal(outputFile))

			got := transcriptOf(t, file)
			g.Expect(got).NotTo(BeEmpty())
			if *update {
				want.Data = got
				g.Expect(os.WriteFile(file, txtar.Format(archive), 0o600)).To(Succeed())
			} else if !bytes.Equal(got, want.Data) {
				t.Errorf("if this change is right, run the test with -update:\n%s", diff.Diff("want", want.Data, "got", got))
			}
		})
	}
}

func transcriptOf(t *testing.T, file string) []byte {
	term := &terminal{t: t}
	testscript.RunT(serial{t}, testscript.Params{
		Files: []string{file},
		Setup: term.setUp,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"seatrial": term.seatrial, "serve": term.serve, "replace": term.replace, "commit": term.commit,
		},
	})
	return bytes.TrimPrefix(term.transcript, []byte("\n"))
}

// serial runs one script at a time, since its commands share this process's working directory and environment.
type serial struct{ *testing.T }

func (s serial) Parallel()                            {}
func (s serial) Verbose() bool                        { return false }
func (s serial) Run(_ string, run func(testscript.T)) { run(s) }

// terminal is where one script runs.
type terminal struct {
	t          *testing.T
	transcript []byte
}

// setUp hides the machine's settings from seatrial, and every program but git, so that it can reach no cluster.
func (term *terminal) setUp(env *testscript.Env) error {
	t, home := term.t, term.t.TempDir()
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); machineSetting.MatchString(name) {
			t.Setenv(name, "") // it restores the variable afterwards
			_ = os.Unsetenv(name)
		}
	}
	const date = "2020-01-01T00:00:00Z"
	for name, value := range map[string]string{
		"HOME": home, "XDG_CACHE_HOME": home, "SEATRIAL_OFFLINE": "true", "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date,
	} {
		t.Setenv(name, value)
		env.Setenv(name, value)
	}
	t.Setenv("PATH", home)
	write(t, home, map[string]string{".gitconfig": gitConfig})
	if err := os.Symlink(git, filepath.Join(home, "git")); err != nil {
		return err
	}
	return os.Remove(filepath.Join(env.WorkDir, outputFile))
}

const gitConfig = `[user]
name = test
email = test@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
`

var (
	machineSetting = regexp.MustCompile(`^(SEATRIAL|HELM|GIT|GITHUB|XDG|KUBE|DOCKER|CONTAINER)`)
	elapsed        = regexp.MustCompile(`(?m)^ ?\d+:\d\d `)
	duration       = regexp.MustCompile(`done in \S+`)
)

// seatrial ARGS runs the command. The script may also match its standard output and error together, as stdout.
func (term *terminal) seatrial(ts *testscript.TestScript, _ bool, args []string) {
	term.t.Chdir(ts.MkAbs("."))
	var screen bytes.Buffer
	status := Main(args, &screen, &screen)
	_, err := ts.Stdout().Write(screen.Bytes())
	ts.Check(err)

	printed := elapsed.ReplaceAllString(screen.String(), " m:ss ")
	printed = duration.ReplaceAllString(printed, "done in a while")
	text := fmt.Sprintf("\n$ seatrial %s\n%s[exit status %d]\n", shellescape.QuoteCommand(args), printed, status)
	for _, name := range []string{"WORK", "HOME", "SERVER"} {
		if value := ts.Getenv(name); value != "" {
			text = strings.ReplaceAll(text, value, "$"+name)
		}
	}
	term.transcript = append(term.transcript, text...)
}

// serve FOLDER [FILE...] serves a folder at http://$SERVER, and writes that address in the place of $SERVER in the files.
func (term *terminal) serve(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("SERVER", server.Listener.Addr().String())
	for _, file := range args[1:] {
		term.replace(ts, false, []string{file, "$SERVER", ts.Getenv("SERVER")})
	}
}

// replace FILE OLD NEW replaces a text wherever the file has it.
func (*terminal) replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// commit FOLDER commits all that is in a folder, which it makes a git repository if it is none.
func (*terminal) commit(ts *testscript.TestScript, _ bool, args []string) {
	for _, step := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--message=test"}} {
		ts.Check(ts.Exec("git", slices.Concat([]string{"-C", args[0]}, step)...))
	}
}
