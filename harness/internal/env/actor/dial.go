package actor

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"time"
)

// dial opens one TCP connection to HOST:PORT.
func dial(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("dial", flag.ContinueOnError)
	timeout := flags.Duration("timeout", 3*time.Second, "give up after this long")
	address, err := parseTarget(flags, args, "HOST:PORT")
	if err != nil {
		return err
	}
	conn, err := (&net.Dialer{Timeout: *timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "connected to", address)
	return conn.Close()
}
