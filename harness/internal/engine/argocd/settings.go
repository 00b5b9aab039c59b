package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

const (
	serverSideApply = "ServerSideApply=true"
	// mostRetries bounds the retries of a sync, which users often leave without a limit.
	mostRetries = 5
)

// settings are the fields of a user's Application that say how to deploy. None can name a cluster, a project or a source.
type settings struct {
	SyncPolicy        *argoapi.SyncPolicy `json:"syncPolicy"`
	IgnoreDifferences []json.RawMessage   `json:"ignoreDifferences"`
	Source            struct {
		Helm renderSettings `json:"helm"`
	} `json:"source"`
	// SkipHooks is no field of an Application. Kustomize has it for a chart that it inflates.
	SkipHooks bool `json:"skipHooks"`
	// CompareOptions is no field either, but the Application's annotation of that name.
	CompareOptions string `json:"compareOptions"`
}

// renderSettings are those of a source's helm options that change what is rendered, and are no values.
type renderSettings struct {
	SkipSchemaValidation bool     `json:"skipSchemaValidation,omitempty"`
	SkipCRDs             bool     `json:"skipCrds,omitempty"`
	SkipTests            bool     `json:"skipTests,omitempty"`
	KubeVersion          string   `json:"kubeVersion,omitempty"`
	APIVersions          []string `json:"apiVersions,omitempty"`
}

// sees gives the cluster as the templates see it: an Application may name another version of Kubernetes, and other APIs.
func sees(given chart.Settings, cluster chart.Capabilities) chart.Capabilities {
	own, _ := configured(nil, given) // adjust and the driver report it
	helm := own.Source.Helm
	if helm.KubeVersion != "" {
		cluster.Kubernetes = "v" + strings.TrimPrefix(helm.KubeVersion, "v")
	}
	if len(helm.APIVersions) > 0 {
		cluster.APIVersions = helm.APIVersions
	}
	return cluster
}

// configured is the user's own settings, with the engine's options over them. Its SyncPolicy is never nil, even with an error.
func configured(options engine.Options, given chart.Settings) (own settings, err error) {
	if len(given.Application) > 0 {
		if err = json.Unmarshal(given.Application, &own); err != nil {
			own, err = settings{}, fmt.Errorf("the Application's spec: %w", err)
		}
	}
	own.SyncPolicy = cmp.Or(own.SyncPolicy, &argoapi.SyncPolicy{})
	policy := own.SyncPolicy
	if policy.Automated != nil {
		if enabled := ptr.Deref(policy.Automated.Enabled, true); enabled {
			policy.Automated.Enabled = nil // Argo CD 3.0 lacks the field
		} else {
			policy.Automated = nil
		}
	}
	if options.Has(auto) || options.Has(selfHeal) {
		policy.Automated = cmp.Or(policy.Automated, &argoapi.Automated{})
		policy.Automated.Prune, policy.Automated.SelfHeal = true, policy.Automated.SelfHeal || options.Has(selfHeal)
	}
	if retry := policy.Retry; retry != nil && (retry.Limit < 0 || retry.Limit > mostRetries) {
		retry.Limit = mostRetries
	}
	policy.SyncOptions = slices.DeleteFunc(policy.SyncOptions, func(option string) bool {
		// The run has made the namespace, and nobody is there to confirm a deletion.
		return strings.HasPrefix(option, "CreateNamespace=") || strings.HasSuffix(option, "=confirm") ||
			options.Has(ssa) && strings.HasPrefix(option, "ServerSideApply=")
	})
	if options.Has(ssa) {
		policy.SyncOptions = append(policy.SyncOptions, serverSideApply)
	}
	return own, err
}

func (s settings) automated() bool { return s.SyncPolicy.Automated != nil }

// prunes holds for a sync that is asked for, and for an automated one that is set to.
func (s settings) prunes() bool { return !s.automated() || s.SyncPolicy.Automated.Prune }

func (s settings) has(syncOption string) bool {
	return slices.Contains(s.SyncPolicy.SyncOptions, syncOption)
}
