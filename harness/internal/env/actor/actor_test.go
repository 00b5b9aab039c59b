package actor

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func ask(t *testing.T, handler http.Handler, method, path, body string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)))
	return answer
}

func TestTheAppIsReadyOnceSeeded(t *testing.T) {
	g := NewWithT(t)
	app := appHandler(0, true)
	server := httptest.NewServer(app)
	defer server.Close()
	g.Expect(ask(t, app, "GET", "/healthz", "")).To(HaveHTTPStatus(200))
	g.Expect(ask(t, app, "GET", "/ready", "")).To(HaveHTTPStatus(503))
	g.Expect(play(t.Context(), []string{"seed", server.URL}, io.Discard)).To(Succeed())
	g.Expect(ask(t, app, "GET", "/ready", "")).To(HaveHTTPStatus(200))
	g.Expect(ask(t, appHandler(time.Hour, false), "GET", "/ready", "")).To(HaveHTTPStatus(503))
}

func TestTheChartServerServesWhatWasPut(t *testing.T) {
	g := NewWithT(t)
	server := chartsHandler()
	g.Expect(ask(t, server, "GET", "/a/index.yaml", "")).To(HaveHTTPStatus(404))
	g.Expect(ask(t, server, "PUT", "/a/index.yaml", "entries")).To(HaveHTTPStatus(200))
	g.Expect(ask(t, server, "GET", "/a/index.yaml", "")).To(HaveHTTPBody("entries"))
}

func TestWorkSaysAndFails(t *testing.T) {
	g := NewWithT(t)
	var out bytes.Buffer
	g.Expect(play(t.Context(), []string{"work", "--say", "hello", "--fail", "broken"}, &out)).To(MatchError("broken"))
	g.Expect(out.String()).To(Equal("hello\n"))
	g.Expect(play(t.Context(), []string{"dance"}, &out)).To(MatchError(ContainSubstring("name a role")))
}
