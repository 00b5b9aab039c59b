package actor

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// standIn takes the place of a long-running program. On each port that it is given it passes TCP, HTTP, HTTPS and gRPC probes.
func standIn(ctx context.Context, ports []string, out io.Writer) error {
	fmt.Fprintln(out, "a stand-in: the real program is not running")
	certificate, err := selfSigned("stand-in")
	if err != nil {
		return err
	}
	for _, port := range ports {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+port)
		if err != nil {
			fmt.Fprintln(out, err) // it matters only if the port is probed, and then the probe says so
			continue
		}
		go answerAll(ctx, listener, certificate)
	}
	<-ctx.Done()
	return nil
}

func answerAll(ctx context.Context, listener net.Listener, certificate tls.Certificate) {
	server := &http.Server{Handler: http.HandlerFunc(answerProbe), Protocols: new(http.Protocols), ReadHeaderTimeout: 10 * time.Second}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"http/1.1", "h2"}}
	_ = server.Serve(eitherListener{listener, secure}) // it ends only when it is closed
}

func answerProbe(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
		return
	}
	// One gRPC frame, holding a HealthCheckResponse whose status is SERVING.
	const serving = "\x00\x00\x00\x00\x02\x08\x01"
	w.Header().Set("Content-Type", "application/grpc")
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	fmt.Fprint(w, serving)
}

// eitherListener serves TLS and plain text on one port.
type eitherListener struct {
	net.Listener
	secure *tls.Config
}

func (l eitherListener) Accept() (net.Conn, error) {
	plain, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &eitherConn{Conn: plain, chosen: sync.OnceValue(func() net.Conn {
		const handshake = 0x16
		peeked := peekedConn{plain, bufio.NewReader(plain)}
		if first, _ := peeked.reader.Peek(1); len(first) == 1 && first[0] == handshake {
			return tls.Server(peeked, l.secure)
		}
		return peeked
	})}, nil
}

// eitherConn chooses at its first use, so that a silent client holds up no other.
type eitherConn struct {
	net.Conn
	chosen func() net.Conn
}

func (c *eitherConn) Read(p []byte) (int, error)  { return c.chosen().Read(p) }
func (c *eitherConn) Write(p []byte) (int, error) { return c.chosen().Write(p) }

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
