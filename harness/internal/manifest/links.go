package manifest

import (
	"cmp"
	"fmt"
	"strings"
)

// Link is a place at which an object names another, outside a pod's spec.
type Link struct {
	// Namespace is empty for that of the object itself.
	Kind, Namespace, Name string
	// Field is the path of the name.
	Field string
	// Port is the number or the name of a Service's port, and PortField its path. Both are empty if the link has none.
	Port, PortField string
}

// linkSite is a mapping that names an object. In its path, * stands for each item of a list.
type linkSite struct {
	path string
	// kind holds unless the mapping gives its own.
	kind string
	// ports are the paths within the mapping at which a port may be.
	ports []string
}

var (
	ingressPorts = []string{"port.number", "port.name"}
	plainPort    = []string{"port"}
	roleSites    = []linkSite{{path: "subjects.*"}, {path: "roleRef"}}
	webhookSites = []linkSite{{"webhooks.*.clientConfig.service", "Service", plainPort}}
	routeSites   = []linkSite{{"spec.rules.*.backendRefs.*", "Service", plainPort}}
)

// linkSites is by Kind.group.
var linkSites = map[string][]linkSite{
	"Ingress.networking.k8s.io": {
		{"spec.defaultBackend.service", "Service", ingressPorts},
		{"spec.rules.*.http.paths.*.backend.service", "Service", ingressPorts},
	},
	"HorizontalPodAutoscaler.autoscaling":                         {{path: "spec.scaleTargetRef"}},
	"RoleBinding.rbac.authorization.k8s.io":                       roleSites,
	"ClusterRoleBinding.rbac.authorization.k8s.io":                roleSites,
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io": webhookSites,
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":   webhookSites,
	"APIService.apiregistration.k8s.io":                           {{"spec.service", "Service", plainPort}},
	"CustomResourceDefinition.apiextensions.k8s.io":               {{"spec.conversion.webhook.clientConfig.service", "Service", plainPort}},
	"VerticalPodAutoscaler.autoscaling.k8s.io":                    {{path: "spec.targetRef"}},
	"ScaledObject.keda.sh":                                        {{path: "spec.scaleTargetRef", kind: "Deployment"}},
	"HTTPRoute.gateway.networking.k8s.io":                         routeSites,
	"GRPCRoute.gateway.networking.k8s.io":                         routeSites,
	"Route.route.openshift.io":                                    {{path: "spec.to", kind: "Service"}},
	"Certificate.cert-manager.io":                                 {{path: "spec.issuerRef", kind: "Issuer"}},
}

// Links lists those of the object. Callers share them, and must not change them.
func (o Object) Links() []Link { return Once(o, links) }

func links(o Object) (all []Link) {
	if o.Body == nil {
		return nil
	}
	kind := o.Body.GroupVersionKind().GroupKind()
	for _, site := range linkSites[kind.String()] {
		eachMapping(o.Body.Object, strings.Split(site.path, "."), "", func(fields map[string]any, path string) {
			link := Link{
				Kind: cmp.Or(textAt(fields, "kind"), site.kind), Namespace: textAt(fields, "namespace"), Name: textAt(fields, "name"),
				Field: path + ".name",
			}
			for _, field := range site.ports {
				if port := textAt(fields, field); port != "" {
					link.Port, link.PortField = port, path+"."+field
				}
			}
			// The API server calls a Service on this port unless it is told another.
			if link.Port == "" && strings.HasSuffix(site.path, ".service") && kind.Kind != "Ingress" {
				link.Port, link.PortField = "443", link.Field
			}
			if link.Kind != "" && link.Name != "" {
				all = append(all, link)
			}
		})
	}
	return all
}

// eachMapping calls back for each mapping that the steps lead to, with its path in Fields.
func eachMapping(value any, steps []string, path string, see func(fields map[string]any, path string)) {
	fields, isMapping := value.(map[string]any)
	switch {
	case len(steps) == 0:
		if isMapping {
			see(fields, strings.TrimPrefix(path, "."))
		}
	case steps[0] == "*":
		items, _ := value.([]any)
		for i, item := range items {
			entry, _ := item.(map[string]any)
			eachMapping(item, steps[1:], path+"["+EntryName(entry, i)+"]", see)
		}
	default:
		eachMapping(fields[steps[0]], steps[1:], path+"."+steps[0], see)
	}
}

func textAt(fields map[string]any, path string) string {
	steps := strings.Split(path, ".")
	if value := nested(fields, steps[:len(steps)-1]...)[steps[len(steps)-1]]; value != nil {
		return fmt.Sprint(value)
	}
	return ""
}
