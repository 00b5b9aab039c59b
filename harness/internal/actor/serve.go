package actor

import (
	"context"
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
	delay := flags.Duration("ready-after", 0, "stay unready for this long")
	needsSeed := flags.Bool("needs-seed", false, "stay unready until a POST to /seed")
	if err := flags.Parse(args); err != nil {
		return err
	}
	fmt.Fprintln(out, "listening on", *address)
	return listen(ctx, *address, appHandler(time.Now().Add(*delay), *needsSeed))
}

func appHandler(readyAt time.Time, needsSeed bool) http.Handler {
	var unseeded atomic.Bool
	unseeded.Store(needsSeed)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /seed", func(http.ResponseWriter, *http.Request) { unseeded.Store(false) })
	mux.HandleFunc("GET /ready", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case unseeded.Load():
			http.Error(w, "not seeded", http.StatusServiceUnavailable)
		case time.Now().Before(readyAt):
			http.Error(w, "starting", http.StatusServiceUnavailable)
		}
	})
	return mux
}
