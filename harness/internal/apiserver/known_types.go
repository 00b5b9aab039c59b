package apiserver

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// knownSpecs has the custom resources that charts most often render without their CRDs, with the types that those CRDs are made from.
var knownSpecs = map[schema.GroupVersionKind]reflect.Type{
	monitoringv1.SchemeGroupVersion.WithKind("ServiceMonitor"): reflect.TypeFor[monitoringv1.ServiceMonitorSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("PodMonitor"):     reflect.TypeFor[monitoringv1.PodMonitorSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("Probe"):          reflect.TypeFor[monitoringv1.ProbeSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("PrometheusRule"): reflect.TypeFor[monitoringv1.PrometheusRuleSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("Prometheus"):     reflect.TypeFor[monitoringv1.PrometheusSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("Alertmanager"):   reflect.TypeFor[monitoringv1.AlertmanagerSpec](),
	monitoringv1.SchemeGroupVersion.WithKind("ThanosRuler"):    reflect.TypeFor[monitoringv1.ThanosRulerSpec](),

	{Group: gatewayv1.GroupName, Version: "v1", Kind: "Gateway"}:   reflect.TypeFor[gatewayv1.GatewaySpec](),
	{Group: gatewayv1.GroupName, Version: "v1", Kind: "HTTPRoute"}: reflect.TypeFor[gatewayv1.HTTPRouteSpec](),
	{Group: gatewayv1.GroupName, Version: "v1", Kind: "GRPCRoute"}: reflect.TypeFor[gatewayv1.GRPCRouteSpec](),
}

// misfits is the key under which an object keeps them.
type misfits []Issue

// Misfits lists the unknown fields, the lacking ones and the values of a wrong type in the spec of a well-known custom resource.
// The cluster's CRD may be of another release than the types. Callers share the list, and must not change it.
func Misfits(o manifest.Object) []Issue { return manifest.Once(o, findMisfits) }

func findMisfits(o manifest.Object) (found misfits) {
	spec, known := knownSpecs[o.Body.GroupVersionKind()]
	if !known {
		return nil
	}
	visit(o.Body.Object["spec"], spec, "spec", func(value any, wanted reflect.Type, path string, isLeaf bool) {
		if isLeaf && !decodes(value, wanted) {
			found = append(found, wrongType(value, wanted, path))
		}
		if entries, _ := value.(map[string]any); !isLeaf && wanted.Kind() == reflect.Struct {
			found = slices.Concat(found, strayFields(entries, wanted, path), lackingFields(entries, wanted, path))
		}
	})
	return found
}

func strayFields(entries map[string]any, structure reflect.Type, path string) (found []Issue) {
	fields := slices.Sorted(maps.Keys(jsonFields(structure)))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if !slices.Contains(fields, key) {
			found = append(found, Issue{
				Problem: "has " + path + "." + key + ", and there is no such field", Field: path + "." + key,
				Fix: spellingFix(key, fields, "remove it, or check its spelling and indentation."),
			})
		}
	}
	return found
}

// markedOptional has the fields that lack omitempty, and that a comment in their source keeps out of a CRD's required ones.
var markedOptional = []string{"podMetricsEndpoints", "group", "headers", "clientId"}

// lackingFields follows controller-gen, which requires a field that has no omitempty. The API server takes a null for no field.
func lackingFields(entries map[string]any, structure reflect.Type, path string) (found []Issue) {
	if strings.HasPrefix(structure.PkgPath(), "k8s.io/") { // these have many such comments
		return nil
	}
	for field := range structure.Fields() {
		name := field.Tag.Get("json")
		if name != "" && !strings.Contains(name, ",") && entries[name] == nil && !slices.Contains(markedOptional, name) {
			found = append(found, Issue{Problem: "lacks " + path + "." + name + ", which is required", Field: path, Fix: "give it a value."})
		}
	}
	return found
}
