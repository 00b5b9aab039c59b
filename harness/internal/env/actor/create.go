package actor

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"strings"
)

// create does what an operator does at its start: it posts an object to a path of the API server.
func create(ctx context.Context, args []string, _ io.Writer) error {
	flags := flag.NewFlagSet("create", flag.ContinueOnError)
	path := flags.String("at", "", "the path of the object's collection, or the name of a core resource of the pod's namespace")
	delay := flags.Duration("after", 0, "wait this long first")
	stay := flags.Bool("stay", false, "keep running afterwards")
	object, err := parseTarget(flags, args, "object, as JSON")
	if err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(*path, "/") {
		*path = c.path("api/v1", *path)
	}
	if err := sleep(ctx, *delay); err != nil {
		return err
	}
	if err = c.call(ctx, http.MethodPost, *path, json.RawMessage(object), nil); err == nil && *stay {
		<-ctx.Done()
	}
	return err
}
