package actor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatCountsAsAFailedRequest(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/away":
			http.Redirect(w, r, "/busy", http.StatusFound)
		case "/dies":
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	plain, secure, closed := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewServer(handler)
	defer plain.Close()
	defer secure.Close()
	closed.Close()
	open := plain.Listener.Addr().String()
	for target, failure := range map[Target]string{
		{Address: open}: "",
		{Address: open, Scheme: "http", Path: "/", FailsFrom: 500}:                             "",
		{Address: open, Scheme: "http", Path: "/", FailsFrom: 400}:                             "HTTP 404",
		{Address: open, Scheme: "http", Path: "/busy", FailsFrom: 500}:                         "HTTP 503",
		{Address: open, Scheme: "http", Path: "/busy"}:                                         "",
		{Address: open, Scheme: "http", Path: "/away", FailsFrom: 500}:                         "",
		{Address: open, Scheme: "http", Path: "/dies"}:                                         "connection closed",
		{Address: open, Scheme: "https", Path: "/"}:                                            "no valid answer",
		{Address: secure.Listener.Addr().String(), Scheme: "https", Path: "/", FailsFrom: 500}: "",
		{Address: closed.Listener.Addr().String()}:                                             "connection refused",
		{}: "no such Service",
	} {
		NewWithT(t).Expect(request(t.Context(), target)).To(Equal(failure), "%+v", target)
	}
}

func TestATargetIsAskedInOrderUntilTheInputEnds(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	in, targets := io.Pipe()
	printed, out := io.Pipe()
	go func() { out.CloseWithError(askAll(t.Context(), in, out)) }()
	answers, last := json.NewDecoder(printed), Answer{Sent: -1}
	next := func() string {
		var answer Answer
		g.Expect(answers.Decode(&answer)).To(Succeed())
		g.Expect(answer).To(And(HaveField("Target", 7), HaveField("Sent", BeNumerically(">", last.Sent))))
		last = answer
		return answer.Failure
	}
	g.Expect(json.NewEncoder(targets).Encode(Target{ID: 7, Address: server.Listener.Addr().String()})).To(Succeed())
	g.Expect(next()).To(BeEmpty())
	go fmt.Fprintln(targets, `{"ID": 7}`)
	g.Eventually(next, "1m").Should(Equal("no such Service"))
	g.Expect(targets.Close()).To(Succeed())
	g.Expect(io.ReadAll(printed)).Error().NotTo(HaveOccurred())
}

func TestAMarkIsFoundWhereTheContainerSeesIt(t *testing.T) {
	g := NewWithT(t)
	bundles, volume, outside := t.TempDir(), t.TempDir(), t.TempDir()
	g.Expect(os.Mkdir(filepath.Join(volume, "db"), 0o755)).To(Succeed())
	g.Expect(os.Symlink(outside, filepath.Join(volume, "out"))).To(Succeed())
	for id, mount := range map[string][2]string{"part": {"/data/db/", filepath.Join(volume, "db")}, "whole": {"/data", volume}} {
		config := fmt.Sprintf(`{"process": {"user": {"uid": %d, "gid": %d}}, "mounts": [{"destination": %q, "source": %q, "type": "bind"}]}`,
			os.Getuid(), os.Getgid(), mount[0], mount[1])
		g.Expect(os.Mkdir(filepath.Join(bundles, id), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(bundles, id, "config.json"), []byte(config), 0o600)).To(Succeed())
	}
	asked, _ := json.Marshal([]Look{
		{"part", "/data/db", "first", false}, {"part", "/data/db", "second", false}, {"whole", "/data/db", "", false},
		{"whole", "/data", "", false}, {"whole", "/database", "third", false}, {"whole", "/data/out", "fourth", false}, {"ended", "/data", "", false},
	})
	var printed strings.Builder
	g.Expect(lookAll(bundles, bytes.NewReader(asked), &printed)).To(Succeed())
	var seen []Seen
	g.Expect(json.Unmarshal([]byte(printed.String()), &seen)).To(Succeed())
	first, unknown := Seen{Mark: "first"}, HaveField("Unknown", Not(BeEmpty()))
	g.Expect(seen).To(HaveExactElements(first, first, first, Seen{}, Seen{}, unknown, unknown))
	g.Expect(os.ReadDir(outside)).To(BeEmpty())
}
