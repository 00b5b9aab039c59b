package actor

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"time"
)

// awaitJob is a migration gate. It ends well only once the named Job has completed.
func awaitJob(ctx context.Context, args []string, out io.Writer) error {
	name, err := parseTarget(flag.NewFlagSet("await-job", flag.ContinueOnError), args, "Job's name")
	if err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	return c.awaitJob(ctx, name, out)
}

func (c cluster) awaitJob(ctx context.Context, name string, out io.Writer) error {
	for {
		var job struct {
			Status struct {
				Conditions []struct{ Type, Status string }
			}
		}
		if err := c.call(ctx, http.MethodGet, c.path("apis/batch/v1", "jobs/"+name), nil, &job); err != nil {
			return err
		}
		for _, condition := range job.Status.Conditions {
			switch {
			case condition.Status != "True":
			case condition.Type == "Complete":
				fmt.Fprintln(out, "Job", name, "has completed")
				return nil
			case condition.Type == "Failed":
				return fmt.Errorf("the Job %s has failed", name)
			}
		}
		fmt.Fprintln(out, "waiting for Job", name)
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
