package actor

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// binding routes an exchange's messages with one key to a queue.
type binding struct{ exchange, queue, key string }

// broker is RabbitMQ's management API, for one virtual host.
type broker struct {
	api
	virtualHost string
	bindings    []binding
}

// parseBroker takes the flags that validate and declare share, and http://USER:PASSWORD@HOST:PORT/VHOST.
func parseBroker(flags *flag.FlagSet, args []string) (b broker, err error) {
	flags.Func("binding", "a binding, as EXCHANGE:QUEUE:KEY (repeatable)", func(text string) error {
		parts := strings.Split(text, ":")
		if len(parts) != 3 {
			return errors.New("want EXCHANGE:QUEUE:KEY")
		}
		b.bindings = append(b.bindings, binding{parts[0], parts[1], parts[2]})
		return nil
	})
	target, err := parseTarget(flags, args, "URL")
	if err != nil {
		return b, err
	}
	address, err := url.Parse(target)
	if err != nil {
		return b, errors.Unwrap(err) // without the URL, which holds a password
	}
	password, _ := address.User.Password()
	b.virtualHost = url.PathEscape(strings.TrimPrefix(address.Path, "/"))
	b.api = api{address.Scheme + "://" + address.Host + "/api/", http.DefaultClient, func(request *http.Request) {
		request.SetBasicAuth(address.User.Username(), password)
	}}
	return b, nil
}

func (b broker) bindingPath(of binding) string {
	return "bindings/" + b.virtualHost + "/e/" + of.exchange + "/q/" + of.queue
}

type routing struct {
	Key string `json:"routing_key"`
}

// declare is a Job that makes the broker's topology as declared.
func declare(ctx context.Context, args []string, out io.Writer) error {
	b, err := parseBroker(flag.NewFlagSet("declare", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	for _, wanted := range b.bindings {
		err := errors.Join(
			b.call(ctx, http.MethodPut, "exchanges/"+b.virtualHost+"/"+wanted.exchange, json.RawMessage(`{"type":"topic","durable":true}`), nil),
			b.call(ctx, http.MethodPut, "queues/"+b.virtualHost+"/"+wanted.queue, json.RawMessage(`{"durable":true}`), nil),
			b.call(ctx, http.MethodPost, b.bindingPath(wanted), routing{wanted.key}, nil),
		)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "bound queue %s to exchange %s by %s\n", wanted.queue, wanted.exchange, wanted.key)
	}
	return nil
}

func (b broker) checkBinding(ctx context.Context, wanted binding) error {
	var have []routing
	err := b.call(ctx, http.MethodGet, b.bindingPath(wanted), nil, &have)
	if refused, ok := errors.AsType[*refusal](err); err != nil && (!ok || refused.status != http.StatusNotFound) {
		return err
	}
	if !slices.Contains(have, routing{wanted.key}) {
		return fmt.Errorf("the broker lacks the binding of queue %s to exchange %s by %s", wanted.queue, wanted.exchange, wanted.key)
	}
	return nil
}
