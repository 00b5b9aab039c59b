package source

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/registry"
)

func (l *Loader) fromRegistry(ref Ref) ([]byte, error) {
	if err := l.checkReach(ref.Chart); err != nil {
		return nil, err
	}
	options := []registry.ClientOption{registry.ClientOptCredentialsFile(l.settings.RegistryConfig), registry.ClientOptWriter(io.Discard)}
	if l.options.PlainHTTP || ref.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	if l.options.Transport != nil {
		options = append(options, registry.ClientOptHTTPClient(&http.Client{Transport: l.options.Transport}))
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	address, err := locate(client, ref)
	var pulled *registry.PullResult
	if err == nil {
		pulled, err = client.Pull(address)
	}
	switch {
	case err == nil:
		return pulled.Chart.Data, nil
	case strings.Contains(err.Error(), "locate a version matching"):
		return nil, fmt.Errorf("the registry has %w that fits %q", ErrNoVersion, ref.Version)
	case strings.Contains(err.Error(), "HTTP response to HTTPS client"):
		return nil, fmt.Errorf("%w; --plain-http speaks to it without TLS", err)
	}
	return nil, err
}

// locate gives the reference to pull, with its tag or digest.
func locate(client *registry.Client, ref Ref) (string, error) {
	repository := strings.TrimPrefix(ref.Chart, registry.OCIScheme+"://")
	switch {
	case strings.Contains(ref.Tag, ":"):
		return repository + "@" + ref.Tag, nil
	case ref.Tag != "":
		return repository + ":" + ref.Tag, nil
	case ref.TagFilter != "":
		filter, err := regexp.Compile(ref.TagFilter)
		if err != nil {
			return "", err
		}
		tags, err := client.Tags(repository)
		if err != nil {
			return "", err
		}
		tag, err := registry.GetTagMatchingVersionOrConstraint(slices.DeleteFunc(tags, func(tag string) bool { return !filter.MatchString(tag) }), ref.Version)
		return repository + ":" + tag, err
	}
	address, err := url.Parse(ref.Chart)
	if err == nil {
		address, err = client.ValidateReference(ref.Chart, ref.Version, address)
	}
	if err != nil {
		return "", err
	}
	return address.Host + "/" + strings.TrimPrefix(address.Path, "/"), nil
}
