package images

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// Mirror serves a registry's images in its place.
type Mirror struct {
	// Registry is named as containerd names it: Docker Hub is "docker.io".
	Registry string
	// URL's path, if it has one, goes before each repository's name.
	URL url.URL
}

func parseMirrors(pairs []string) ([]Mirror, error) {
	var mirrors []Mirror
	var problems []error
	for _, pair := range pairs {
		mirror, err := parseMirror(pair)
		if err == nil && slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.Registry == mirror.Registry }) {
			err = errors.New("it has a mirror already")
		}
		if err != nil {
			registry, _, _ := strings.Cut(pair, "=")
			problems = append(problems, fmt.Errorf("registry mirror for %q: %w", registry, err))
			continue
		}
		mirrors = append(mirrors, mirror)
	}
	return mirrors, errors.Join(problems...)
}

func parseMirror(pair string) (Mirror, error) {
	host, address, found := strings.Cut(pair, "=")
	if !found {
		return Mirror{}, errors.New("want registry=URL, as in docker.io=https://mirror.example.com")
	}
	registry, err := name.NewRegistry(host, name.StrictValidation)
	if err != nil || strings.HasPrefix(host, ".") {
		return Mirror{}, errors.New("name the registry by its host, as in docker.io")
	}
	target, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return Mirror{}, errors.New("the URL must start with https:// or http://")
	}
	if target.User != nil {
		return Mirror{}, errors.New("the URL must hold no credentials; use docker login")
	}
	return Mirror{Registry: registryHost(registry), URL: *target}, nil
}

// source is where ref is fetched from: its registry's mirror, if it has one.
func (s *Store) source(ref name.Tag) (name.Tag, error) {
	for _, mirror := range s.mirrors {
		if mirror.Registry != registryHost(ref.Registry) {
			continue
		}
		var options []name.Option
		if mirror.URL.Scheme == "http" {
			options = append(options, name.Insecure)
		}
		repository := strings.TrimPrefix(mirror.URL.Path+"/"+ref.RepositoryStr(), "/")
		registry, err := name.NewRegistry(mirror.URL.Host, options...)
		return registry.Repo(repository).Tag(ref.TagStr()), err
	}
	return ref, nil
}

func registryHost(registry name.Registry) string {
	if registry.RegistryStr() == name.DefaultRegistry {
		return "docker.io"
	}
	return registry.RegistryStr()
}
