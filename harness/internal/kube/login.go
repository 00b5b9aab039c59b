package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// refreshToken is the setting of the oidc auth-provider that an issuer may accept only once.
const refreshToken = "refresh-token"

// KeepLogin has a configuration store the tokens of an OIDC refresh in the kubeconfig, as kubectl does: the old ones may be void by then.
// If they could not be stored, the configuration loses its refresh token, and so never spends it.
func KeepLogin(config *rest.Config, files clientcmd.ConfigAccess, contextName string) error {
	if config.AuthProvider == nil || config.AuthProvider.Config[refreshToken] == "" {
		return nil
	}
	merged, err := files.GetStartingConfig()
	if err != nil {
		return err
	}
	named := merged.Contexts[contextName]
	if named == nil || merged.AuthInfos[named.AuthInfo] == nil {
		return fmt.Errorf("the kubeconfig has lost the user of context %s", contextName)
	}
	config.AuthConfigPersister = clientcmd.PersisterForUser(files, named.AuthInfo)
	file, err := os.OpenFile(merged.AuthInfos[named.AuthInfo].LocationOfOrigin, os.O_WRONLY, 0)
	if err == nil {
		// With no change to write, this only takes the files' locks.
		err = errors.Join(file.Close(), clientcmd.ModifyConfig(unchanged{files, merged}, *merged, false))
	}
	if err != nil {
		config.AuthProvider, config.AuthConfigPersister = WithoutRefreshToken(config.AuthProvider), unwritable{err}
	}
	return nil
}

// unchanged keeps ModifyConfig from taking another program's write for a difference to undo.
type unchanged struct {
	clientcmd.ConfigAccess
	merged *clientcmdapi.Config
}

func (u unchanged) GetStartingConfig() (*clientcmdapi.Config, error) { return u.merged, nil }

// unwritable is the persister of a kubeconfig that cannot be written.
type unwritable struct{ why error }

func (u unwritable) Persist(map[string]string) error { return u.why }

// WithoutRefreshToken is a copy of a login that works until its ID token expires.
func WithoutRefreshToken(provider *clientcmdapi.AuthProviderConfig) *clientcmdapi.AuthProviderConfig {
	if provider = provider.DeepCopy(); provider != nil {
		delete(provider.Config, refreshToken)
	}
	return provider
}

// LogIn runs a configuration's exec plugin or OIDC refresh, and sends nothing to the cluster. Later clients share the credentials.
// It has no time limit, since a person may have to use a browser. client-go would do the same inside the first request, against that request's limit.
func LogIn(ctx context.Context, config *rest.Config) error {
	if config.ExecProvider == nil && config.AuthProvider == nil {
		return nil
	}
	config = rest.CopyConfig(config)
	// The request ends once it has its credentials.
	config.WrapTransport = Intercept(func(*http.Request, http.RoundTripper) (*http.Response, error) { return nil, errUnsent })
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		_, err := transport.RoundTrip(request) //nolint:bodyclose // there is never a response
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		if config.AuthProvider != nil {
			awaitRefresh(done)
		}
		return context.Cause(ctx)
	}
	if errors.Is(err, errUnsent) {
		return nil
	}
	if stuck, is := config.AuthConfigPersister.(unwritable); is {
		return fmt.Errorf("cannot log in: the ID token has expired, and a refresh would void the login unless the kubeconfig can be written: %w", stuck.why)
	}
	return fmt.Errorf("cannot log in: %w", err)
}

// awaitRefresh gives an interrupted refresh a moment to store its tokens, since the issuer may have voided the old ones already.
func awaitRefresh(done <-chan error) {
	const grace = 5 * time.Second
	select {
	case <-done: //nolint:errcheck // the interrupt is the error to tell
	case <-time.After(grace):
	}
}

var errUnsent = errors.New("the request was not sent")
