package actor

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	// AskEvery is the time between two requests to one target.
	AskEvery = 100 * time.Millisecond
	// The kernel takes a connection at once. A pod that a busy node starves may need long to answer, which is no fault of the chart.
	connectLimit = 5 * time.Second
	answerLimit  = 30 * time.Second
	// mostPending keeps requests from piling up on a pod that is slow.
	mostPending = 60
)

// Target is a port to ask. A later one with the same ID takes its place.
type Target struct {
	ID int
	// Address is IP:PORT. While it is empty, nothing is dialled and each request fails.
	Address string
	// Scheme is http or https. With none, a connection is opened and closed.
	Scheme, Path string
	// FailsFrom is the lowest status of HTTP that is a failure. With none, any answer will do.
	FailsFrom int
}

// Answer is what came of one request. Times count from the start of the program.
type Answer struct {
	Target     int
	Sent, Told time.Duration
	// Failure is empty if the request was answered. It holds no text of the server's.
	Failure string
}

// askServices reads targets from standard input, and asks each until that ends. It prints a target's answers in the order of their requests.
func askServices(ctx context.Context, _ []string, out io.Writer) error {
	return askAll(ctx, os.Stdin, out)
}

type asker struct {
	began   time.Time
	mu      sync.Mutex
	targets map[int]Target
	out     *json.Encoder
}

func askAll(ctx context.Context, in io.Reader, out io.Writer) error {
	var all sync.WaitGroup
	defer all.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := &asker{began: time.Now(), targets: map[int]Target{}, out: json.NewEncoder(out)}
	for lines := json.NewDecoder(in); ; {
		var target Target
		if err := lines.Decode(&target); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		a.mu.Lock()
		_, known := a.targets[target.ID]
		a.targets[target.ID] = target
		a.mu.Unlock()
		if !known {
			pending := make(chan chan Answer, mostPending)
			all.Go(func() { a.send(ctx, target.ID, pending) })
			all.Go(func() { a.tell(ctx, pending) })
		}
	}
}

// send waits for no answer, so that a request which hangs hides no other.
func (a *asker) send(ctx context.Context, id int, pending chan<- chan Answer) {
	defer close(pending)
	for ticker := time.Tick(AskEvery); ctx.Err() == nil; <-ticker {
		a.mu.Lock()
		target := a.targets[id]
		a.mu.Unlock()
		answer, sent := make(chan Answer, 1), time.Since(a.began)
		go func() { answer <- Answer{Target: id, Sent: sent, Failure: request(ctx, target)} }()
		pending <- answer
	}
}

func (a *asker) tell(ctx context.Context, pending <-chan chan Answer) {
	for next := range pending {
		if answer := <-next; ctx.Err() == nil {
			a.mu.Lock()
			answer.Told = time.Since(a.began)
			_ = a.out.Encode(answer) // if nobody reads, the input ends too
			a.mu.Unlock()
		}
	}
}

// request uses a new connection, so that the Service chooses a pod each time. It follows no redirect, and uses no proxy.
func request(ctx context.Context, target Target) (failure string) {
	if target.Address == "" {
		return "no such Service"
	}
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	dialer := &net.Dialer{Timeout: connectLimit}
	if target.Scheme == "" {
		conn, err := dialer.DialContext(ctx, "tcp", target.Address)
		if err == nil {
			_ = conn.Close() // it was answered
		}
		return failureOf(err)
	}
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, target.Scheme+"://"+target.Address+target.Path, nil)
	if err != nil {
		return "not a valid path"
	}
	get.Header.Set("User-Agent", "seatrial")
	// As the kubelet's probes do, it trusts any certificate: the question is only whether the pod answers.
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := transport.RoundTrip(get)
	if err != nil {
		return failureOf(err)
	}
	defer response.Body.Close()
	// A server may log an error if its client hangs up early.
	_, _ = io.CopyN(io.Discard, response.Body, max(response.ContentLength, 0))
	if target.FailsFrom > 0 && response.StatusCode >= target.FailsFrom {
		return "HTTP " + strconv.Itoa(response.StatusCode)
	}
	return ""
}

func failureOf(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, context.DeadlineExceeded), os.IsTimeout(err), errors.Is(err, syscall.EHOSTUNREACH):
		return "no answer"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "connection closed"
	}
	return "no valid answer"
}
