package actor

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
)

// work is a Job's program: it takes some time and then succeeds or fails.
func work(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("work", flag.ContinueOnError)
	duration := flags.Duration("for", 0, "how long the work takes")
	say := flags.String("say", "working", "line to print first")
	failure := flags.String("fail", "", "end in failure, with this message")
	if err := flags.Parse(args); err != nil {
		return err
	}
	fmt.Fprintln(out, *say)
	if err := sleep(ctx, *duration); err != nil {
		return err
	}
	if *failure != "" {
		return errors.New(*failure)
	}
	return nil
}
