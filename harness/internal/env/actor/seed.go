package actor

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"time"
)

// seed waits for the application at a URL to answer, and seeds it.
func seed(ctx context.Context, args []string, out io.Writer) error {
	base, err := parseTarget(flag.NewFlagSet("seed", flag.ContinueOnError), args, "URL")
	if err != nil {
		return err
	}
	for {
		err := post(ctx, base+"/seed")
		if err == nil {
			fmt.Fprintln(out, "seeded", base)
			return nil
		}
		fmt.Fprintln(out, "waiting:", err)
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}

func post(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return nil
}
