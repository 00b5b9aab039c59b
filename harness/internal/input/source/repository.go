package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/offline"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// repository finds an entry by its URL, or by its name after an @. A URL that the user has not added needs none.
func (l *Loader) repository(where string) (*repo.Entry, error) {
	name, byName := strings.CutPrefix(where, "@")
	if address, given := l.options.Repositories[name]; byName && given {
		where, byName = address, false
	}
	known, err := repo.LoadFile(l.settings.RepositoryConfig)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range known.Repositories {
		if byName && entry.Name == name || !byName && strings.TrimSuffix(entry.URL, "/") == strings.TrimSuffix(where, "/") {
			return entry, nil
		}
	}
	if byName {
		return nil, fmt.Errorf("there is no repository %s: add it with helm repo add", name)
	}
	return &repo.Entry{Name: "index", URL: where}, nil
}

func (l *Loader) fromRepository(ref Ref) ([]byte, error) {
	if ref.Repo == "" {
		return l.Get(ref.Chart)
	}
	entry, err := l.repository(ref.Repo)
	if err != nil {
		return nil, err
	}
	index, err := l.index(entry)
	if err != nil {
		return nil, fmt.Errorf("repository %s: %w", WithoutPassword(entry.URL), err)
	}
	versions, listed := index.Entries[ref.Chart]
	if !listed {
		return nil, fmt.Errorf("repository %s: %w", WithoutPassword(entry.URL), suggest.Unknown("chart", ref.Chart, slices.Sorted(maps.Keys(index.Entries))))
	}
	found, err := index.Get(ref.Chart, ref.Version)
	if err != nil || len(found.URLs) == 0 {
		return nil, fmt.Errorf("repository %s has %w of %s that fits %q among its %d",
			WithoutPassword(entry.URL), ErrNoVersion, ref.Chart, cmp.Or(ref.Version, "*"), len(versions))
	}
	if address := found.URLs[0]; registry.IsOCI(address) {
		return l.fromRegistry(Ref{Chart: address, Version: found.Version})
	}
	address, err := repo.ResolveReferenceURL(entry.URL, found.URLs[0])
	if err != nil {
		return nil, err
	}
	return l.get(entry, address)
}

// index is fetched afresh, so it needs no helm repo update and leaves the user's cache alone.
func (l *Loader) index(entry *repo.Entry) (*repo.IndexFile, error) {
	if l.indexes[entry.URL] != nil {
		return l.indexes[entry.URL], nil
	}
	getters, err := l.getters(entry, entry.URL)
	if err != nil {
		return nil, err
	}
	remote, err := repo.NewChartRepository(entry, getters)
	if err != nil {
		return nil, err
	}
	if remote.CachePath, err = os.MkdirTemp("", "seatrial-index-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(remote.CachePath) }()
	file, err := remote.DownloadIndexFile()
	if err != nil {
		return nil, err
	}
	l.indexes[entry.URL], err = repo.LoadIndexFile(file)
	return l.indexes[entry.URL], err
}

// Get fetches a file.
func (l *Loader) Get(address string) ([]byte, error) {
	return l.get(&repo.Entry{URL: address}, address)
}

// get sends the repository's credentials only to its own host, unless its entry says otherwise.
func (l *Loader) get(entry *repo.Entry, address string) ([]byte, error) {
	scheme, _, _ := strings.Cut(address, "://")
	getters, err := l.getters(entry, address)
	if err != nil {
		return nil, err
	}
	client, err := getters.ByScheme(scheme)
	if err != nil {
		return nil, err
	}
	archive, err := client.Get(address,
		getter.WithURL(entry.URL), getter.WithBasicAuth(entry.Username, entry.Password), getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile), getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
	)
	if err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

func (l *Loader) getters(entry *repo.Entry, address string) (getter.Providers, error) {
	if err := l.checkReach(address); err != nil {
		return nil, err
	}
	ownTLS := entry.CertFile+entry.CAFile != "" || entry.InsecureSkipTLSverify
	if l.options.Transport == nil || ownTLS && !l.options.Offline {
		return getter.All(l.settings), nil
	}
	transport := l.options.Transport.Clone()
	transport.DisableCompression = true // as in Helm's own, or else an archive that is served as gzip would be unpacked
	if !l.options.Offline {
		return getter.All(l.settings, getter.WithTransport(transport)), nil
	}
	if ownTLS {
		var err error
		transport.TLSClientConfig, err = rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{
			CertFile: entry.CertFile, KeyFile: entry.KeyFile, CAFile: entry.CAFile, Insecure: entry.InsecureSkipTLSverify && entry.CAFile == "",
		}})
		if err != nil {
			return nil, err
		}
	}
	// No plugin: nothing tells where one connects.
	return getter.Getters(getter.WithTransport(transport)), nil
}

// checkReach gives a plain error, where the transport's refusal would come wrapped in Helm's.
func (l *Loader) checkReach(address string) error {
	if l.options.Offline {
		return offline.Check(address)
	}
	return nil
}
