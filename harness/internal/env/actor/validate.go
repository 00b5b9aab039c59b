package actor

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// validate is a pre-deploy check. It fails if a Service has no endpoints, or the live broker lacks a binding.
func validate(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("validate", flag.ContinueOnError)
	services := flags.String("services", "", "Services that must have a ready endpoint, with commas between")
	b, err := parseBroker(flags, args)
	if err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	var errs []error
	for _, service := range strings.FieldsFunc(*services, func(r rune) bool { return r == ',' }) {
		errs = append(errs, c.checkEndpoints(ctx, service))
	}
	for _, wanted := range b.bindings {
		errs = append(errs, b.checkBinding(ctx, wanted))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	fmt.Fprintln(out, "every Service and binding is there")
	return nil
}

func (c cluster) checkEndpoints(ctx context.Context, service string) error {
	var list struct {
		Items []struct {
			Endpoints []struct{ Conditions struct{ Ready bool } }
		}
	}
	path := c.path("apis/discovery.k8s.io/v1", "endpointslices?labelSelector="+url.QueryEscape("kubernetes.io/service-name="+service))
	if err := c.call(ctx, http.MethodGet, path, nil, &list); err != nil {
		return err
	}
	for _, slice := range list.Items {
		for _, endpoint := range slice.Endpoints {
			if endpoint.Conditions.Ready {
				return nil
			}
		}
	}
	return fmt.Errorf("the Service %s has no endpoints", service)
}
