package apiserver

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func TestAnObjectIsReviewedOnceForItsBody(t *testing.T) {
	g, server := NewWithT(t), New("1.34", nil)
	settings := parsed(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: Settings, annotations: {a: x, a: z}}}")
	says := func(text string) OmegaMatcher { return HaveField("Problem", ContainSubstring(text)) }
	g.Expect(server.Issues(settings)).To(HaveExactElements(says("capitals"), says(`"a" twice`)))
	g.Expect(&New("v1.34.3", nil).Issues(settings)[0]).To(BeIdenticalTo(&server.Issues(settings)[0]))
	g.Expect(server.Issues(WithIssues(settings, nil))).To(BeEmpty())

	settings.Body = settings.Body.DeepCopy()
	settings.Body.SetName("settings")
	g.Expect(server.Issues(settings)).NotTo(ContainElement(says("capitals")))
}

func podWith(spec, container string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: a, %s}], %s}}`, container, spec)
}

func serviceWith(spec string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {" + spec + "}}"
}

func setWith(container, claim string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: db, image: a, %s}]}},
		volumeClaimTemplates: [{metadata: {name: data}, spec: {%s}}]}}`, container, claim)
}

const soundClaim = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"

func jobNamed(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {containers: [{name: a, image: a}], %s}}}}`, name, spec)
}

func TestOneMistakeIsOneIssueInPlainWords(t *testing.T) {
	for _, c := range []struct{ object, field, problem, fix string }{
		{podWith("", "livenessProbe: {periodSeconds: 5}"), "spec.containers[app].livenessProbe", "must specify a handler type", "add httpGet"},
		{podWith("", "livenessProbe: {exec: {command: [a]}, tcpSocket: {port: 80}}"), "spec.containers[app].livenessProbe.tcpSocket", "more than 1 handler", "only one"},
		{podWith("", "imagePullPolicy: Allways"), "spec.containers[app].imagePullPolicy", `has "Allways" in`, "write Always, if"},
		{podWith("", "env: [{name: A, value: 5}]"), "spec.containers[app].env[A].value", "has a number in", "quote"},
		{podWith("", "env: [{name: A, value: a}, {name: A, value: b}]"), "spec.containers[app].env[A]", "sets A twice in container app", "set it once"},
		{podWith("", "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: ''}}}]"), "spec.containers[app].env[A].valueFrom.secretKeyRef.key", "leaves", "required"},
		{podWith("", "comand: [a]"), "spec.containers[app].comand", "no such field", "write command, if"},
		{podWith("", "ports: [{containerPort: 70000}]"), "spec.containers[app].ports[0].containerPort", "has 70000 in", "as the API server asks"},
		{podWith("", "ports: [{containerPort: 80, name: a-very-long-port-name}]"), "spec.containers[app].ports[a-very-long-port-name].name", "no more than 15", "to 15 characters"},
		{podWith("", "resources: {requests: {cpu: 2}, limits: {cpu: 1}}"), "spec.containers[app].resources.requests", "cpu limit of 1", "lower the request"},
		{podWith("", "volumeMounts: [{name: v, mountPath: /a}]"), "spec.containers[app].volumeMounts[v].name", `names "v" in`, "add the volume"},
		{podWith("volumes: [{name: v, secret: {}}]", "volumeMounts: [{name: v, mountPath: /a}]"), "spec.volumes[v].secret.secretName", "lacks", "required"},
		{podWith("volumes: [{name: v}, {name: v}]", ""), "spec.volumes[v].name", `repeats "v"`, "once"},
		{serviceWith("ports: [{port: 0}]"), "spec.ports[0].port", "between 1 and 65535", "as the API server asks"},
		{serviceWith("ports: [{name: a, port: 80}, {name: b, port: 80}]"), "spec.ports[b]", "repeats an entry", "once"},
		{serviceWith("ports: [{port: 80, nodePort: 30080}]"), "spec.ports[0].nodePort", "ClusterIP", "only for the types NodePort"},
		{serviceWith("type: LoadBalancer, clusterIP: None, ports: [{port: 80}]"), "spec.clusterIP", "may not be set to 'None'", "only for the type ClusterIP"},
		{strings.Replace(deploymentWith(""), "labels: {a: b}}, spec", "labels: {a: c}}, spec", 1), "spec.template.metadata.labels", "does not match", "every label"},
		{strings.Replace(deploymentWith(""), "selector: {matchLabels: {a: b}},", "", 1), "spec.selector", "lacks spec.selector", "matchLabels"},
		{jobNamed("a", ""), "spec.template.spec.restartPolicy", "lacks", "Never or OnFailure"},
		{jobNamed("Migrate", "restartPolicy: Never"), "metadata.name", "capitals", `name it "migrate"`},
		{jobNamed(strings.Repeat("a", 64), "restartPolicy: Never"), "metadata.name", "no more than 63", "trunc 63"},
		{setWith("volumeMounts: [{name: dta, mountPath: /a}]", soundClaim), "spec.template.spec.containers[db].volumeMounts[dta].name", `names "dta"`, "add the volume"},
		{setWith("", "accessModes: [ReadWriteOnce]"), "spec.volumeClaimTemplates[0].spec.resources.storage", "lacks", "add it"},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {conf/a.ini: b}}", "data.conf/a.ini", "a valid config key", "through base"},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {a/b/c: d}}}", "metadata.annotations.a/b/c", `has "a/b/c" in`, "at most 63"},
		{"{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: not base64}}", "data.a", "must be base64", "b64enc"},
		{"{apiVersion: apps/v2, kind: Deployment, metadata: {name: a}}", "apiVersion", "which Kubernetes does not have", "spelling"},
		{"{apiVersion: example.com/v1, kind: Pool, metadata: {name: a, annnotations: {a: b}}}", "metadata.annnotations", "no such field", "write annotations, if"},
		{"{apiVersion: example.com/v1, kind: Pool, metadata: {name: a, labels: {a: 1}}}", "metadata.labels.a", "has a number in", "quote"},
	} {
		for _, kubernetes := range []string{"1.31", "1.34"} {
			review := New(kubernetes, nil).Review(parsed(t, c.object))
			matches := And(HaveField("Field", c.field), HaveField("Problem", ContainSubstring(c.problem)), HaveField("Fix", ContainSubstring(c.fix)))
			if fits, _ := ConsistOf(matches).Match(review.Issues); !fits || len(review.Warnings)+len(review.Labels) > 0 {
				t.Errorf("on %s, %s\nwants %s, %q, %q\ngives %+v", kubernetes, c.object, c.field, c.problem, c.fix, review)
			}
		}
	}
}

func TestAClaimIsAVolumeOfAStatefulSetsPods(t *testing.T) {
	NewWithT(t).Expect(New("1.34", nil).Review(parsed(t, setWith("volumeMounts: [{name: data, mountPath: /a}]", soundClaim)))).To(BeZero())
}

func TestALabelIsRefusedWhereverItStands(t *testing.T) {
	review := New("1.34", nil).Review(parsed(t, strings.ReplaceAll(deploymentWith(""), "{a: b}", "{a: 1.0+b}")))
	g := NewWithT(t)
	g.Expect(review.Issues).To(BeEmpty())
	g.Expect(lists.Map(review.Labels, func(l Label) string { return l.Path })).
		To(ConsistOf("spec.selector.matchLabels.a", "spec.template.metadata.labels.a"))
}

func TestAWarningOfTheServerHasItsField(t *testing.T) {
	NewWithT(t).Expect(New("1.34", nil).Review(parsed(t, podWith("", "resources: {limits: {memory: 100m}}"))).Warnings).
		To(ConsistOf(Warning{"spec.containers[app].resources.limits.memory", `fractional byte value "100m" is invalid, must be an integer`}))
}

func TestTheWordsOfAnyVersionAreRead(t *testing.T) {
	for words, want := range map[string][3]string{
		`Required value`: {"Required value", "", ""},
		`Invalid value: "a: \"b\"": must be short`:                    {"Invalid value", `a: "b"`, "must be short"},
		`Invalid value: -1: must be positive`:                         {"Invalid value", "-1", "must be positive"},
		`Invalid value: {"a":"}: "}: field is immutable`:              {"Invalid value", "", "field is immutable"},
		`Invalid value: v1.Selector{A:[]string(nil)}: is immutable`:   {"Invalid value", "", "is immutable"},
		`Invalid value: map[string]string(nil): does not match`:       {"Invalid value", "", "does not match"},
		`Duplicate value: core.ServicePort{Name:"", Port:80}`:         {"Duplicate value", "", ""},
		`Forbidden: 2 of them are too many`:                           {"Forbidden", "", "2 of them are too many"},
		`Unsupported value: "x": supported values: "Always", "Never"`: {"Unsupported value", "x", `supported values: "Always", "Never"`},
	} {
		r := InvalidField("spec", words)
		NewWithT(t).Expect([3]string{r.Type.String(), r.Value, r.Detail}).To(Equal(want), words)
	}
}

func FuzzPathIn(f *testing.F) {
	f.Add(`.spec.containers[name="app"].ports[containerPort=80,protocol="TCP"].name`, `Invalid value: "a": b`)
	f.Add("spec.containers[0].resources.limits[nvidia.com/gpu]", "Duplicate value: core.Port{}")
	f.Add("spec.containers[-1][", "Invalid value: (nil): ")
	f.Fuzz(func(t *testing.T, path, words string) {
		o := parsed(t, podWith("", "ports: [{containerPort: 80}], resources: {limits: {nvidia.com/gpu: 1}}"))
		NewWithT(t).Expect(Explain(o, []Refusal{InvalidField(path, words)})).To(ConsistOf(HaveField("Fix", Not(BeEmpty()))))
	})
}

func TestOnlyServerSideApplyRefusesANullInACustomResource(t *testing.T) {
	crd := parsed(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pools.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Pool, plural: pools}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
			note: {type: string}, hint: {type: string, nullable: true}, size: {type: integer}}}}}}}]}}`)
	pool := parsed(t, "{apiVersion: example.com/v1, kind: Pool, metadata: {name: a, labels: null}, spec: {size: 1, note: null, hint: null}}")
	NewWithT(t).Expect(New("1.34", manifest.Manifest{crd}).Issues(pool)).
		To(ConsistOf(And(HaveField("Field", "spec.note"), HaveField("RefusedBy", ServerSideApply))))
}
