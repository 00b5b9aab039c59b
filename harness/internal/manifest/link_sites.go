package manifest

import "strings"

// linkSite is a mapping that names an object. In its path, * stands for each item of a list. An empty path is the object itself.
type linkSite struct {
	path string
	// key holds the name. If it is empty, the mapping is a reference with a name, and maybe its own kind and namespace.
	key, kind string
	// split takes apart a name that may hold a namespace. It gives no name for a text that stands for no object.
	split func(text string) (namespace, name string)
	// ports are the paths within the mapping at which a port may be.
	ports       []string
	defaultPort string
	foreign     bool
}

func service(path string, ports ...string) linkSite {
	return linkSite{path: path, kind: "Service", ports: ports}
}

// calledService is one that the API server calls.
func calledService(path string) linkSite {
	return linkSite{path: path, kind: "Service", ports: []string{"port"}, defaultPort: "443"}
}

func host(path, key string, ports ...string) linkSite {
	return linkSite{path: path, key: key, kind: "Service", ports: ports, split: serviceOfHost, foreign: true}
}

func supplied(kind, path, key string) linkSite {
	return linkSite{path: path, key: key, kind: kind, foreign: true}
}

// injected is an annotation by which cert-manager fills in a CA.
func injected(kind, annotation string) linkSite {
	site := supplied(kind, "metadata.annotations", annotation)
	site.split = func(text string) (namespace, name string) {
		namespace, name, _ = strings.Cut(text, "/")
		return namespace, name
	}
	return site
}

// serviceOfHost reads a short name, or one of the cluster's DNS. A name of two labels may as well be a public one.
func serviceOfHost(host string) (namespace, name string) {
	switch labels := strings.Split(host, "."); {
	case len(labels) == 1:
		return "", host
	case len(labels) > 2 && labels[2] == "svc":
		return labels[1], labels[0]
	}
	return "", ""
}

func podSites(o Object) []linkSite {
	spec := o.TemplateField("spec")
	return []linkSite{supplied("Secret", spec+".imagePullSecrets.*", ""), supplied("PriorityClass", spec, "priorityClassName")}
}

var (
	injectedCA   = injected("Certificate", "cert-manager.io/inject-ca-from")
	roleSites    = []linkSite{{path: "subjects.*"}, {path: "roleRef"}}
	webhookSites = []linkSite{
		calledService("webhooks.*.clientConfig.service"), injectedCA, injected("Secret", "cert-manager.io/inject-ca-from-secret"),
	}
	routeSites   = []linkSite{service("spec.rules.*.backendRefs.*", "port"), supplied("Gateway", "spec.parentRefs.*", "")}
	traefikSites = []linkSite{
		service("spec.routes.*.services.*", "port"),
		supplied("Middleware", "spec.routes.*.middlewares.*", ""), supplied("Secret", "spec.tls", "secretName"),
	}
)

// linkSites is by Kind.group.
var linkSites = map[string][]linkSite{
	"Service":               {host("spec", "externalName")},
	"ServiceAccount":        {supplied("Secret", "imagePullSecrets.*", "")},
	"PersistentVolumeClaim": {supplied("PersistentVolume", "spec", "volumeName"), supplied("StorageClass", "spec", "storageClassName")},
	"StatefulSet.apps": {
		supplied("Service", "spec", "serviceName"), supplied("StorageClass", "spec.volumeClaimTemplates.*.spec", "storageClassName"),
	},
	"Ingress.networking.k8s.io": {
		service("spec.defaultBackend.service", "port.number", "port.name"),
		service("spec.rules.*.http.paths.*.backend.service", "port.number", "port.name"),
		supplied("Secret", "spec.tls.*", "secretName"), supplied("IngressClass", "spec", "ingressClassName"),
	},
	"HorizontalPodAutoscaler.autoscaling":                           {{path: "spec.scaleTargetRef"}},
	"RoleBinding.rbac.authorization.k8s.io":                         roleSites,
	"ClusterRoleBinding.rbac.authorization.k8s.io":                  roleSites,
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io":   webhookSites,
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":     webhookSites,
	"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": {supplied("ValidatingAdmissionPolicy", "spec", "policyName")},
	"APIService.apiregistration.k8s.io":                             {calledService("spec.service"), injectedCA},
	"CustomResourceDefinition.apiextensions.k8s.io":                 {calledService("spec.conversion.webhook.clientConfig.service"), injectedCA},

	"HTTPRoute.gateway.networking.k8s.io": routeSites,
	"GRPCRoute.gateway.networking.k8s.io": routeSites,
	"TCPRoute.gateway.networking.k8s.io":  routeSites,
	"TLSRoute.gateway.networking.k8s.io":  routeSites,
	"UDPRoute.gateway.networking.k8s.io":  routeSites,
	"Gateway.gateway.networking.k8s.io":   {supplied("Secret", "spec.listeners.*.tls.certificateRefs.*", "")},
	"Route.route.openshift.io":            {service("spec.to"), service("spec.alternateBackends.*")},
	"IngressRoute.traefik.io":             traefikSites,
	"IngressRouteTCP.traefik.io":          traefikSites,
	"DestinationRule.networking.istio.io": {host("spec", "host")},
	"VirtualService.networking.istio.io": {
		host("spec.http.*.route.*.destination", "host", "port.number"), host("spec.tcp.*.route.*.destination", "host", "port.number"),
	},

	"VerticalPodAutoscaler.autoscaling.k8s.io": {{path: "spec.targetRef"}},
	"ScaledObject.keda.sh": {
		{path: "spec.scaleTargetRef", kind: "Deployment"}, supplied("TriggerAuthentication", "spec.triggers.*.authenticationRef", ""),
	},
	"Certificate.cert-manager.io":        {{path: "spec.issuerRef", kind: "Issuer"}},
	"Issuer.cert-manager.io":             {supplied("Secret", "spec.ca", "secretName")},
	"ExternalSecret.external-secrets.io": {supplied("SecretStore", "spec.secretStoreRef", "")},
}
