package actor

import (
	"context"
	"crypto/tls"
	"flag"
	"io"
)

// webhook is a mutating admission webhook that puts a ConfigMap's settings in each Deployment that is written.
func webhook(ctx context.Context, args []string, _ io.Writer) error {
	flags := flag.NewFlagSet("webhook", flag.ContinueOnError)
	configMap := flags.String("from", "", "the ConfigMap that holds the settings")
	folder := flags.String("certificate", "/tls", "the folder of tls.crt and tls.key")
	if err := flags.Parse(args); err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	certificate, err := tls.LoadX509KeyPair(*folder+"/tls.crt", *folder+"/tls.key")
	if err != nil {
		return err
	}
	correct := func(ctx context.Context, d deployment) ([]operation, error) { return c.corrections(ctx, *configMap, d) }
	return listen(ctx, ":8443", reviewer(correct), certificate)
}
