package source

import (
	"fmt"
	"io"
	"net/url"
	"strings"

	"helm.sh/helm/v3/pkg/registry"
)

func (l *Loader) fromRegistry(ref Ref) ([]byte, error) {
	options := []registry.ClientOption{registry.ClientOptCredentialsFile(l.settings.RegistryConfig), registry.ClientOptWriter(io.Discard)}
	if l.options.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(ref.Chart)
	if err == nil {
		address, err = client.ValidateReference(ref.Chart, ref.Version, address)
	}
	var pulled *registry.PullResult
	if err == nil {
		pulled, err = client.Pull(address.Host + "/" + strings.TrimPrefix(address.Path, "/"))
	}
	switch {
	case err == nil:
		return pulled.Chart.Data, nil
	case strings.Contains(err.Error(), "HTTP response to HTTPS client"):
		return nil, fmt.Errorf("%w; --plain-http speaks to it without TLS", err)
	}
	return nil, err
}
