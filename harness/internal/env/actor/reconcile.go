package actor

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"time"
)

// reconcile reapplies a ConfigMap's settings to a Deployment once a second, as the manager config-reconciler.
func reconcile(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("reconcile", flag.ContinueOnError)
	configMap := flags.String("from", "", "the ConfigMap that holds the settings")
	name, err := parseTarget(flags, args, "Deployment's name")
	if err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	for {
		if err := c.reapply(ctx, *configMap, name); err != nil {
			fmt.Fprintln(out, err)
		}
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (c cluster) reapply(ctx context.Context, configMap, name string) error {
	path := c.path("apis/apps/v1", "deployments/"+name)
	var live deployment
	if err := c.call(ctx, http.MethodGet, path, nil, &live); err != nil {
		return err
	}
	patch, err := c.corrections(ctx, configMap, live)
	if err != nil || len(patch) == 0 {
		return err
	}
	return c.call(ctx, http.MethodPatch, path+"?fieldManager=config-reconciler", patch, nil)
}
