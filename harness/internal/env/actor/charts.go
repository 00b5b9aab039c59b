package actor

import (
	"bytes"
	"context"
	"flag"
	"io"
	"net/http"
	"sync"
	"time"
)

const maxChartBytes = 100 << 20

// serveCharts is the chart server: it serves back what is PUT, from memory.
func serveCharts(ctx context.Context, args []string, _ io.Writer) error {
	flags := flag.NewFlagSet("charts", flag.ContinueOnError)
	address := flags.String("listen", ":8080", "address to listen on")
	if err := flags.Parse(args); err != nil {
		return err
	}
	return listen(ctx, *address, chartsHandler())
}

func chartsHandler() http.Handler {
	var mu sync.Mutex
	files := map[string][]byte{}

	mux := http.NewServeMux()
	mux.HandleFunc("PUT /{folder}/{file}", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxChartBytes))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		files[r.URL.Path] = body
	})
	mux.HandleFunc("GET /{folder}/{file}", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		body, found := files[r.URL.Path]
		mu.Unlock()
		if !found {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
	return mux
}
