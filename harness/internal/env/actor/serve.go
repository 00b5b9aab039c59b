package actor

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// serveApp is a long-running application: always alive at /healthz, and ready at /ready when it has what it needs.
func serveApp(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	address := flags.String("listen", ":8080", "address to listen on")
	delay := flags.Duration("ready-after", 0, "stay unready for this long after the start, or after the seed")
	needsSeed := flags.Bool("needs-seed", false, "stay unready until a POST to /seed")
	life := flags.Duration("crash-after", 0, "exit in failure after this long; 0 is never")
	startUp := flags.Duration("listen-after", 0, "open the port only after this long")
	peer := flags.String("needs", "", "exit in failure at the start, unless this HOST:PORT answers")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *peer != "" {
		if err := dial(ctx, []string{*peer}, out); err != nil {
			return err
		}
	}
	if *startUp > 0 {
		if err := sleep(ctx, *startUp); err != nil {
			return err
		}
	}
	if *life > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, *life)
		defer cancel()
	}
	fmt.Fprintln(out, "listening on", *address)
	err := listen(ctx, *address, appHandler(*delay, *needsSeed))
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("crashing after %s", *life)
	}
	return err
}

func appHandler(delay time.Duration, needsSeed bool) http.Handler {
	var readyAt atomic.Pointer[time.Time]
	start := func() {
		at := time.Now().Add(delay)
		readyAt.CompareAndSwap(nil, &at)
	}
	if !needsSeed {
		start()
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /seed", func(http.ResponseWriter, *http.Request) { start() })
	mux.HandleFunc("GET /ready", func(w http.ResponseWriter, _ *http.Request) {
		switch at := readyAt.Load(); {
		case at == nil:
			http.Error(w, "not seeded", http.StatusServiceUnavailable)
		case time.Now().Before(*at):
			http.Error(w, "starting", http.StatusServiceUnavailable)
		}
	})
	return mux
}
