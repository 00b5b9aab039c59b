package apiserver

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// This file has the validation that has changed since 1.31, and that no feature gate turns back.

// addedRule is a refusal that older versions do not make. An empty kind stands for any built-in one.
type addedRule struct {
	since  int
	kind   string
	field  *regexp.Regexp
	detail string
}

var addedRules = []addedRule{
	{32, "", regexp.MustCompile(`\.nodeSelectorTerms\[\d+\]\.matchExpressions\[\d+\]\.values\[\d+\]$`), ""},
	{33, "EndpointSlice", regexp.MustCompile(`\.addresses\[\d+\]$`), "canonical form"},
	{33, "StatefulSet", regexp.MustCompile(`^spec\.serviceName$`), ""},
	{34, "", regexp.MustCompile(`\.volumeDevices$`), "when `hostUsers` is false"},
	{34, "HorizontalPodAutoscaler", regexp.MustCompile(`\.(scaleTargetRef|describedObject)\.apiVersion$`), ""},
	{34, "StatefulSet", regexp.MustCompile(`^spec\.volumeClaimTemplates\[\d+\]\.spec`), ""},
	{34, "StatefulSet", regexp.MustCompile(`^spec\.template\.spec\.`), ""},
	{36, "", regexp.MustCompile(`\.resizePolicy\[\d+\]\.restartPolicy$`), "for non-sidecar initContainers"},
	{37, "", regexp.MustCompile(`template\.spec\.volumes\[\d+\]\.image\.reference$`), ""},
}

// alwaysChecked has the parts of a StatefulSet's pod that every version validates. Every version also refuses to change a field.
var alwaysChecked = []string{"spec.template.spec.restartPolicy", "spec.template.spec.activeDeadlineSeconds"}

// addedIn is the minor version from which the server makes a refusal, or 0 if all do.
func addedIn(kind schema.GroupVersionKind, r Refusal) (since int) {
	isOld := strings.Contains(r.Detail, "immutable") || slices.Contains(alwaysChecked, r.Field)
	if r.Reason != Invalid || isOld || manifest.IsCustomGroup(kind.Group) {
		return 0
	}
	for _, rule := range addedRules {
		if (rule.kind == "" || rule.kind == kind.Kind) && rule.field.MatchString(r.Field) && strings.Contains(r.Detail, rule.detail) {
			since = max(since, rule.since)
		}
	}
	return since
}

// takeDespite stores an object if upstream refuses it only by rules that are later than the version. Each is then a warning.
func (r *request) takeDespite(ctx context.Context, object runtime.Object, refused error) error {
	for _, refusal := range refusalsOf(refused) {
		if since := addedIn(r.kind, refusal); since <= r.minor {
			r.Refusals = append(r.Refusals, refusal)
		} else {
			r.AddWarning("", fmt.Sprintf("%s: Kubernetes refuses this from 1.%d", refusal.Field, since))
		}
	}
	if len(r.Refusals) > 0 {
		return refused
	}
	if r.old == nil {
		r.Warnings = append(r.Warnings, r.strategy.WarningsOnCreate(ctx, object)...)
	} else {
		r.Warnings = append(r.Warnings, r.strategy.WarningsOnUpdate(ctx, object, r.old)...)
	}
	r.strategy.Canonicalize(object)
	return nil
}

// liftedRule is a refusal that only the versions before one make. Both objects have their defaults, and stored may be nil.
type liftedRule struct {
	before int
	kinds  []string
	// find lists the paths at fault.
	find   func(o manifest.Object, stored *unstructured.Unstructured) []string
	detail string
}

// validatedPods lacks StatefulSet, whose pod those versions do not validate.
var validatedPods = []string{"Pod", "Deployment", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"}

var liftedRules = []liftedRule{
	{33, []string{"Service"}, exposedKubeletPorts, "a load balancer may not expose the kubelet's port"},
	{33, []string{"StatefulSet"}, changedHistoryLimit, "field is immutable"},
	{33, validatedPods, zeroSleeps, "must be greater than 0"},
	{33, validatedPods, oddSearchDomains, "must be a lowercase RFC 1123 subdomain"},
	{34, validatedPods, containerRestartPolicies, "only an init container may have one, and it must be Always"},
}

// liftedRefusals takes the object before the strategy, which drops the fields that are turned off.
func (r *request) liftedRefusals(object runtime.Object, stored *unstructured.Unstructured) (found []Refusal, err error) {
	rules := lists.Filter(liftedRules, func(rule liftedRule) bool {
		return r.minor < rule.before && slices.Contains(rule.kinds, r.kind.Kind)
	})
	if len(rules) == 0 || manifest.IsCustomGroup(r.kind.Group) {
		return nil, nil
	}
	body, err := r.encode(object.DeepCopyObject())
	if err != nil {
		return nil, err
	}
	o := manifest.New(body, "")
	for _, rule := range rules {
		for _, path := range rule.find(o, stored) {
			found = append(found, Refusal{
				Reason: Invalid, Field: path, Type: field.ErrorTypeInvalid, Value: fmt.Sprint(find(body, path).value), Detail: rule.detail,
			})
		}
	}
	return found, nil
}

func exposedKubeletPorts(o manifest.Object, _ *unstructured.Unstructured) (paths []string) {
	const kubeletPort = 10250
	service, _ := manifest.As[corev1.Service](o, "Service")
	for i, port := range service.Spec.Ports {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && port.Port == kubeletPort {
			paths = append(paths, fmt.Sprintf("spec.ports[%d].port", i))
		}
	}
	return paths
}

func changedHistoryLimit(o manifest.Object, stored *unstructured.Unstructured) []string {
	const path = "spec.revisionHistoryLimit"
	if was := find(stored, path).value; was == nil || was == find(o.Body, path).value {
		return nil
	}
	return []string{path}
}

func zeroSleeps(o manifest.Object, _ *unstructured.Unstructured) (paths []string) {
	for _, c := range o.Containers() {
		paths = append(paths, c.Field("lifecycle.postStart.sleep.seconds"), c.Field("lifecycle.preStop.sleep.seconds"))
	}
	return lists.Filter(paths, func(path string) bool { return find(o.Body, path).value == int64(0) })
}

func oddSearchDomains(o manifest.Object, _ *unstructured.Unstructured) (paths []string) {
	if o.PodSpec() == nil || o.PodSpec().DNSConfig == nil {
		return nil
	}
	for i, search := range o.PodSpec().DNSConfig.Searches {
		if len(validation.IsDNS1123Subdomain(strings.TrimSuffix(search, "."))) > 0 {
			paths = append(paths, o.PodField(fmt.Sprintf("dnsConfig.searches[%d]", i)))
		}
	}
	return paths
}

func containerRestartPolicies(o manifest.Object, _ *unstructured.Unstructured) (paths []string) {
	for _, c := range o.Containers() {
		if c.RestartPolicy != nil && (!c.Init || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways) {
			paths = append(paths, c.Field("restartPolicy"))
		}
	}
	return paths
}
