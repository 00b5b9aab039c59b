package actor

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"
)

// gate is an init container that tries a peer until it answers: tcp://HOST:PORT, redis://HOST:PORT or amqp://USER:PASSWORD@HOST:PORT/VHOST.
func gate(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("gate", flag.ContinueOnError)
	limit := flags.Duration("timeout", 0, "give up after this long; 0 is never")
	target, err := parseTarget(flags, args, "URL")
	if err != nil {
		return err
	}
	peer, err := url.Parse(target)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may hold a password
	}
	greet, known := map[string]func(net.Conn, *url.URL) error{
		"tcp": func(net.Conn, *url.URL) error { return nil }, "redis": pingRedis, "amqp": openAMQP,
	}[peer.Scheme]
	if !known {
		return fmt.Errorf("unknown scheme %q: use tcp, redis or amqp", peer.Scheme)
	}
	for began := time.Now(); ; {
		err := converse(ctx, peer, greet)
		if err == nil {
			fmt.Fprintln(out, peer.Host, "answers")
			return nil
		}
		if *limit > 0 && time.Since(began) > *limit {
			return fmt.Errorf("giving up after %s: %w", *limit, err)
		}
		fmt.Fprintln(out, "waiting:", err)
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func converse(ctx context.Context, peer *url.URL, greet func(net.Conn, *url.URL) error) error {
	// A login takes a busy broker longer than a connection does.
	const dialLimit, answerLimit = 2 * time.Second, 10 * time.Second
	conn, err := (&net.Dialer{Timeout: dialLimit}).DialContext(ctx, "tcp", peer.Host)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err := conn.SetDeadline(time.Now().Add(answerLimit)); err != nil {
		return err
	}
	return greet(conn, peer)
}

func pingRedis(conn net.Conn, _ *url.URL) error {
	if _, err := io.WriteString(conn, "PING\r\n"); err != nil {
		return err
	}
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if answer = strings.TrimSpace(answer); err == nil && answer != "+PONG" {
		return fmt.Errorf("redis answered %s", answer)
	}
	return err
}
