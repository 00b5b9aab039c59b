package apply_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
)

// documents takes each object as its apiVersion, its kind, its name and the rest of it.
func documents(objects ...string) (rendered string) {
	for _, object := range objects {
		parts := strings.SplitN(object, " ", 4)
		metadata := "{name: " + parts[2] + ", labels: {app: shop, part: web}}"
		rendered += "---\n{apiVersion: " + parts[0] + ", kind: " + parts[1] + ", metadata: " + metadata + ", " + parts[3] + "}\n"
	}
	return rendered
}

// predictsEach wants one finding with the words for each case, or none if there are no words.
func predictsEach(t *testing.T, id string, cases map[string][]string) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			found := analysistest.Plan(t, "helm4", result.Install, documents(c[1:]...)).Predictions(id)
			if c[0] == "" {
				NewWithT(t).Expect(found).To(BeEmpty())
			} else {
				NewWithT(t).Expect(found).To(ConsistOf(HaveField("Message", ContainSubstring(c[0]))))
			}
		})
	}
}

const (
	shopService = "v1 Service shop-web spec: {ports: [{name: http, port: 80, targetPort: 8080}]}"
	shopAccount = "v1 ServiceAccount shop secrets: []"
	shopPods    = "spec: {template: {metadata: {labels: {app: shop, part: web}}, spec: {containers: [{name: app}]}}}"
)

func TestDanglingReference(t *testing.T) {
	ingress := func(service, port string) string {
		backend := "{service: {name: " + service + ", port: {" + port + "}}}"
		return "networking.k8s.io/v1 Ingress shop spec: {rules: [{http: {paths: [{backend: " + backend + "}]}}]}"
	}
	binding := func(subject string) string {
		return "rbac.authorization.k8s.io/v1 RoleBinding shop subjects: [{kind: ServiceAccount, " + subject + "}]"
	}
	monitor := func(port string) string {
		return "monitoring.coreos.com/v1 ServiceMonitor shop spec: {selector: {matchLabels: {app: shop}}, endpoints: [{port: " + port + "}]}"
	}
	policy := func(port string) string {
		return "networking.k8s.io/v1 NetworkPolicy shop spec: {podSelector: {matchLabels: {app: shop}}, ingress: [{ports: [{port: " + port + "}]}]}"
	}
	server := "apps/v1 Deployment shop " + strings.Replace(shopPods, "name: app", "name: app, ports: [{name: web, containerPort: 8080}]", 1)
	selecting := strings.Replace(shopService, "{ports", "{selector: {app: shop}, ports", 1)
	const (
		scaler  = "autoscaling/v2 HorizontalPodAutoscaler shop spec: {scaleTargetRef: {kind: Deployment, name: shop}}"
		webhook = "admissionregistration.k8s.io/v1 MutatingWebhookConfiguration shop " +
			"webhooks: [{name: a.b.c, clientConfig: {service: {name: shop-web, namespace: default}}}]"
		reader = "v1 Pod shop spec: {containers: [{name: app, envFrom: [{configMapRef: {name: setings, optional: true}}]}]}"
	)
	predictsEach(t, "dangling-reference", map[string][]string{
		"a word more":                      {"Service/shop-web-http, which", shopService, ingress("shop-web-http", "number: 80")},
		"no release name":                  {"nearly has that name", shopService, ingress("web", "number: 80")},
		"the target port":                  {"port 8080", shopService, ingress("shop-web", "number: 8080")},
		"a port's name":                    {"port https", shopService, ingress("shop-web", "name: https")},
		"a webhook's default port":         {"port 443", shopService, webhook},
		"another kind":                     {"another kind", "apps/v1 StatefulSet shop " + shopPods, scaler},
		"another namespace":                {"in the namespace default", shopAccount, binding("name: shop, namespace: other")},
		"an optional reference":            {"ConfigMap/setings", "v1 ConfigMap settings data: {}", reader},
		"a monitor's port":                 {"the port metrics", shopService, monitor("metrics")},
		"a target that is off":             {"does not create with these values", scaler},
		"a policy with the Service's port": {"reaches the pods on port 8080", server, selecting, policy("80")},
		"a policy with the pods' port":     {"", server, selecting, policy("8080")},
		"a policy with both ports":         {"", server, selecting, policy("80}, {port: web")},
		"a sound Ingress":                  {"", shopService, ingress("shop-web", "name: http")},
		"a sound monitor":                  {"", shopService, monitor("http")},
		"a sound binding":                  {"", shopAccount, binding("name: shop, namespace: default")},
		"the user's Service":               {"", shopService, ingress("maintenance", "number: 80")},
		"one of a series":                  {"", shopService, ingress("shop-web-1", "number: 80")},
		"a near one that is in use":        {"", shopService, strings.Replace(webhook, "default", "default, port: 80", 1), ingress("web", "number: 80")},
		"a backend of an annotation":       {"", shopService, ingress("shop-web", "name: use-annotation")},
	})
}

func TestEveryKindOfLinkIsFollowed(t *testing.T) {
	const (
		secret = "v1 Secret shop-registry data: {}"
		issuer = "cert-manager.io/v1 Issuer shop-ca spec: {}"
		sets   = "apps/v1 StatefulSet shop spec: {serviceName: NAME, replicas: 3}"
		alias  = "v1 Service alias spec: {type: ExternalName, externalName: NAME}"
		pod    = "v1 Pod shop spec: {containers: [{name: app}], imagePullSecrets: [{name: NAME}]}"
		tls    = "networking.k8s.io/v1 Ingress shop spec: {tls: [{secretName: NAME}]}"
		mesh   = "networking.istio.io/v1 VirtualService shop spec: {http: [{route: [{destination: {host: NAME}}]}]}"
		route  = "gateway.networking.k8s.io/v1 TCPRoute shop spec: {rules: [{backendRefs: [{name: NAME}]}]}"
		signed = "cert-manager.io/v1 Certificate shop spec: {secretName: shop-registri, issuerRef: {name: NAME}}"
	)
	naming := func(object, name string) string { return strings.Replace(object, "NAME", name, 1) }
	predictsEach(t, "dangling-reference", map[string][]string{
		"a StatefulSet's Service":     {"Service/shop-web-headless", shopService, naming(sets, "shop-web-headless")},
		"a StatefulSet of one pod":    {"", shopService, "apps/v1 StatefulSet shop spec: {serviceName: shop-web-headless}"},
		"a StatefulSet with none":     {"", naming(sets, "shop")},
		"an alias":                    {"Service/shop-wbe", shopService, naming(alias, "shop-wbe.default.svc.cluster.local")},
		"an alias of a public host":   {"", shopService, naming(alias, "shop-wbe.example.com")},
		"an alias of its own name":    {"", naming(alias, "alias.other.svc")},
		"a pull secret":               {"Secret/shop-reggistry", secret, naming(pod, "shop-reggistry")},
		"an account's pull secret":    {"Secret/shop-reggistry", secret, "v1 ServiceAccount shop imagePullSecrets: [{name: shop-reggistry}]"},
		"the user's certificate":      {"", secret, naming(tls, "shop-registry-tls")},
		"what a controller makes":     {"", secret, issuer, naming(signed, "shop-ca"), naming(tls, "shop-registri")},
		"a mesh's host":               {"Service/web", shopService, naming(mesh, "web")},
		"a custom resource":           {"Issuer/shop-caa", issuer, naming(signed, "shop-caa")},
		"a slip beside a sound one":   {"Service/shop-wbe", shopService, naming(route, "shop-web"), naming(mesh, "shop-wbe")},
		"another zone beside its own": {"", "v1 Service shop-a spec: {}", naming(route, "shop-a"), naming(mesh, "shop-b")},
	})
}

func TestADanglingReferenceIsFoundInARunUnlessItsTargetExists(t *testing.T) {
	g := NewWithT(t)
	const route = "gateway.networking.k8s.io/v1 HTTPRoute shop spec: {rules: [{backendRefs: [{name: shop-wbe}]}]}"
	b := analysistest.Step(t, result.Install, documents(shopService, route)).Deployed().Claims(result.Succeeded, "")
	g.Expect(b.Findings("dangling-reference")).To(ConsistOf(HaveField("Severity", result.Warning)))
	g.Expect(b.Created("Service/shop-wbe").Findings("dangling-reference")).To(BeEmpty())
}

func TestAMistypedHostInAMountedFile(t *testing.T) {
	const pod = "v1 Pod shop spec: {containers: [{name: app, volumeMounts: [{name: c}]}], volumes: [{name: c, configMap: {name: proxy}}]}"
	file := func(host string) string {
		return "v1 ConfigMap proxy data: {proxy.conf: 'proxy_pass http://" + host + ":80/'}"
	}
	predictsEach(t, "container-no-such-host", map[string][]string{
		"mistyped":   {"the key proxy.conf of ConfigMap/proxy", shopService, pod, file("shop-wbe")},
		"sound":      {"", shopService, pod, file("shop-web")},
		"the user's": {"", shopService, pod, file("billing")},
	})
}

func TestSelectsNothing(t *testing.T) {
	budget := func(labels string) string {
		return "policy/v1 PodDisruptionBudget shop spec: {selector: {matchLabels: {" + labels + "}}}"
	}
	monitor := func(rest string) string {
		return "monitoring.coreos.com/v1 ServiceMonitor shop spec: {selector: {matchLabels: {app: shop, part: metrics}}" + rest + "}"
	}
	const web = "apps/v1 Deployment shop " + shopPods
	predictsEach(t, "selects-nothing", map[string][]string{
		"a budget":                     {"The nearest is Deployment/shop", web, budget("app: shop, part: front")},
		"a monitor":                    {"The nearest is Service/shop-web", shopService, monitor("")},
		"a component that is off":      {"", web, budget("app: shop, part: web"), strings.Replace(budget("app: shop, part: db"), "shop", "shop-db", 1)},
		"a sound budget":               {"", web, budget("app: shop")},
		"another release's pods":       {"", web, budget("app: database")},
		"another namespace's Services": {"", shopService, monitor(", namespaceSelector: {matchNames: [other]}")},
		"an operator's pods":           {"", web, budget("app: shop, part: db"), "example.com/v1 Database shop spec: {}"},
	})
}

func TestMisprintedValue(t *testing.T) {
	settings := func(text string) string { return "v1 ConfigMap shop data: {a: '" + text + "'}" }
	predictsEach(t, "misprinted-value", map[string][]string{
		"nil":                {"<nil>", settings("host=<nil>")},
		"a map":              {"map[...]", settings("map[name:registry]")},
		"an empty map":       {"map[...]", settings("labels=map[]")},
		"a wrong verb":       {"printf", settings("db:%!s(<nil>)")},
		"a large number":     {"1e+06", settings("--limit=1.048576e+06")},
		"in a Secret":        {"<nil>", "v1 Secret shop stringData: {a: '<nil>'}"},
		"a number in a file": {"1e+06", settings("maxmemory 1.048576e+06")},
		"no port":            {"no port after its colon", settings("http://shop-web:/ready")},
		"a query's number":   {"", settings("rate(bytes[5m]) >= 1e+06")},
		"a script's port":    {"", settings(`curl "http://shop-web:"$PORT`)},
		"a number in YAML":   {"", "v1 ConfigMap shop data: {a.yaml: 'limit: 1.048576e+06'}"},
		"a Go type":          {"", settings("map[string]int")},
		"a script's map":     {"", settings("hashmap[a:b]")},
		"a script's test":    {"", settings(`[ "$a" = "<nil>" ]`)},
		"a program's input":  {"", settings(`{{ if eq .Host "<nil>" }}`)},
	})
}

func TestCustomResourceMisfit(t *testing.T) {
	monitor := func(endpoint string) string {
		return "monitoring.coreos.com/v1 ServiceMonitor shop spec: {selector: {}, endpoints: [{" + endpoint + "}]}"
	}
	const crd = "apiextensions.k8s.io/v1 CustomResourceDefinition servicemonitors.monitoring.coreos.com spec: {" +
		"group: monitoring.coreos.com, scope: Namespaced, names: {kind: ServiceMonitor, plural: servicemonitors}, versions: [{name: v1, " +
		"served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}"
	predictsEach(t, "custom-resource-misfit", map[string][]string{
		"an unknown field": {"spec.endpoints[0].timeout, and there is no such field", monitor("timeout: 5s")},
		"a wrong type":     {"must be a string", monitor("interval: 30")},
		"a lacking field":  {"lacks spec.selector", "monitoring.coreos.com/v1 PodMonitor shop spec: {selector: null}"},
		"a route":          {"must be a list", "gateway.networking.k8s.io/v1 HTTPRoute shop spec: {hostnames: shop.example.com}"},
		"a sound one":      {"", monitor("port: http, tlsConfig: {insecureSkipVerify: true, caFile: a}, basicAuth: {}, proxyUrl: a, path: null")},
		"its CRD decides":  {"", crd, monitor("timeout: 5s")},
	})
}

func TestRoleNotBound(t *testing.T) {
	const role = "rbac.authorization.k8s.io/v1 Role shop rules: []"
	binding := func(role string) string {
		return "rbac.authorization.k8s.io/v1 RoleBinding readers roleRef: {" + role + "}"
	}
	predictsEach(t, "role-not-bound", map[string][]string{
		"another role is bound":   {"Role/shop", role, binding("kind: ClusterRole, name: view")},
		"it is bound":             {"", role, binding("kind: Role, name: shop")},
		"a binding misses it":     {"", role, binding("kind: ClusterRole, name: shop")},
		"the user binds them all": {"", role},
	})
}

func TestNamespaceLeftOut(t *testing.T) {
	found := func(namespace string, placed int, other string) []result.Finding {
		rendered := "---\n{apiVersion: v1, kind: Secret, metadata: {name: db" + other + "}}\n"
		for _, name := range []string{"a", "b", "c"}[:placed] {
			rendered += "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: " + namespace + ", labels: {app: shop}}}\n"
		}
		return analysistest.Plan(t, "helm4", result.Install, rendered).Predictions("namespace-left-out")
	}
	const own = ", labels: {app: shop}"
	g := NewWithT(t)
	g.Expect(found("default", 3, own)).To(ConsistOf(HaveField("Message", ContainSubstring("Secret/db"))))
	g.Expect(found("other", 3, own)).To(ConsistOf(HaveField("Message", ContainSubstring("ConfigMap/a is in other"))))
	g.Expect(found("default", 2, own)).To(BeEmpty(), "too few for a rule")
	g.Expect(found("default", 3, "")).To(BeEmpty(), "the user's own object")
	g.Expect(found("default", 3, own+", namespace: default")).To(BeEmpty())
}

func TestAClaimNamedAfterItsWorkloadIsTheChartsToMake(t *testing.T) {
	mounting := func(claim string) string {
		volume := "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}], containers"
		return "apps/v1 Deployment shop " + strings.Replace(shopPods, "containers", volume, 1)
	}
	predictsEach(t, "needs-missing-object", map[string][]string{
		"the chart's name": {"PersistentVolumeClaim/shop-data", mounting("shop-data")},
		"the user's name":  {"", mounting("archive")},
	})
}
