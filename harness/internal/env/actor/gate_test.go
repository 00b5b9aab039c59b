package actor

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

// peer answers each connection on loopback with the same bytes, and gives its address.
func peer(t *testing.T, answers string) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, answers)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAGateOpensOnlyForTheRightAnswer(t *testing.T) {
	try := func(scheme, answers string) error {
		return play(t.Context(), []string{"gate", "--timeout=1ns", scheme + "://user:hunter2@" + peer(t, answers) + "/orders"}, io.Discard)
	}
	g := NewWithT(t)
	g.Expect(try("redis", "+PONG\r\n")).To(Succeed())
	g.Expect(try("redis", "-NOAUTH\r\n")).To(MatchError(ContainSubstring("redis answered -NOAUTH")))

	start, tune := method(10, ""), method(30, "")
	g.Expect(try("amqp", start+tune+method(41, "")+method(51, ""))).To(Succeed())
	g.Expect(try("amqp", start+tune+method(amqpClose, "\x02\x12"+shortText("NOT_ALLOWED")))).To(MatchError(HaveSuffix("530 NOT_ALLOWED")))
	g.Expect(try("amqp", "HTTP/1.1 400 Bad Request\r\n")).To(MatchError(ContainSubstring("does not speak AMQP")))
}

func TestAMigrationGateOpensOnlyForACompletedJob(t *testing.T) {
	try := func(status int, body string) error {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		defer server.Close()
		return cluster{api: api{server.URL, server.Client(), func(*http.Request) {}}}.awaitJob(t.Context(), "migrate", io.Discard)
	}
	g := NewWithT(t)
	g.Expect(try(200, `{"status":{"conditions":[{"type":"Complete","status":"True"}]}}`)).To(Succeed())
	g.Expect(try(200, `{"status":{"conditions":[{"type":"Complete","status":"False"},{"type":"Failed","status":"True"}]}}`)).To(MatchError(HaveSuffix("has failed")))
	g.Expect(try(403, `{"message":"not for you"}`)).To(MatchError("403 not for you"))
}
