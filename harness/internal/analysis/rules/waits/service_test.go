package waits_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const refused = "dial tcp 10.96.0.7:5432: connect: connection refused"

func warning(id string, phrases ...string) types.GomegaMatcher {
	return ConsistOf(And(finding(id, phrases...), HaveField("Severity", result.Warning)))
}

func TestAServiceThatSelectsNothingIsNamedWithTheNearestLabels(t *testing.T) {
	g := NewWithT(t)
	g.Expect(install(t, "").dangling().initSays(refused).causes()).To(ConsistOf(And(
		finding("service-selects-nothing", "selector, app=database, matches no pod", "those of Deployment/db", "the labels app=db."),
		HaveField("Objects", []timeline.Ref{"Deployment/app", "Service/db"}),
	)))
	g.Expect(install(t, "").dangling().crashesWith(refused).causes()).To(only("service-selects-nothing"))
	headless := install(t, "").dangling().service(func(s *state.Service) { s.ClusterIPs = nil })
	g.Expect(headless.initSays("bad address 'db-0.db'").causes()).To(only("service-selects-nothing"))
}

func TestADanglingServiceIsAWarningOnAStepThatWentWell(t *testing.T) {
	g := NewWithT(t)
	g.Expect(install(t, "").dangling().wentWell()).To(warning("service-selects-nothing", "Service/db", "the labels app=db."))
	g.Expect(install(t, "").wentWell()).To(BeEmpty())

	role := func(verb string) string {
		return `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [pods], verbs: [` + verb + `]}]}`
	}
	custom := func(ref timeline.Ref) cluster {
		c := install(t, "").dangling()
		c.Live = append(c.Live, state.Object{Ref: ref, Custom: true})
		return c
	}
	leader := map[string]string{"app": "db", "role": "leader"}
	scaledToZero := install(t, "").selecting(map[string]string{"app": "db", "statefulset.kubernetes.io/pod-name": "db-0"})
	scaledToZero.Deleted("Pod/db-1")
	scaledToZero.Live = append(scaledToZero.Live, state.Object{Ref: "Pod/other", Pod: &state.Pod{Namespace: "run"}})
	for why, c := range map[string]cluster{
		"no selector":          install(t, "").selecting(nil),
		"zero replicas":        scaledToZero,
		"a custom resource":    custom("Postgres/db"),
		"an operator":          install(t, "", role("create")).dangling(),
		"pods that relabel":    install(t, "", role("patch")).selecting(leader),
		"another's namespace":  install(t, "").dangling().service(func(s *state.Service) { s.Namespace = "kube-system" }),
		"a CronJob's template": install(t, "", `{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {template: {metadata: {labels: {app: database}}, spec: {}}}}}}`).dangling(),
	} {
		g.Expect(c.wentWell()).To(BeEmpty(), why)
	}
	for _, c := range []cluster{custom("ServiceMonitor/db"), install(t, "", role("get")).selecting(leader), install(t, "", role("patch")).dangling()} {
		g.Expect(c.wentWell()).To(warning("service-selects-nothing"))
	}
}

func TestAWrongPortIsNamed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(install(t, "").targeting("8081").initSays(refused).causes()).To(only("service-wrong-port", "port 5432 to targetPort 8081", "8080 (sql)"))
	g.Expect(install(t, "").targeting("psql").initSays(refused).causes()).To(only("service-wrong-port", "a port of that name"))
	g.Expect(install(t, "").initSays("dial tcp 10.96.0.7:8080: i/o timeout").causes()).To(only("service-wrong-port", "no port 8080, only 5432"))

	undeclared := func(target string) cluster {
		c := install(t, "").targeting(target)
		c.With("Pod/db-1", func(o *state.Object) { o.Pod.Ports = nil })
		return c.initSays(refused)
	}
	g.Expect(undeclared("sql").causes()).To(only("service-wrong-port", "declare a containerPort named sql"))
	g.Expect(undeclared("8081").causes()).To(only("init-refused", "to port 8081 of Deployment/db"), "nothing shows where it listens")
	g.Expect(install(t, "").targeting("9000").initSays(refused).causes()).To(only("init-refused"), "its arguments have that port")
	headless := install(t, "").targeting("8081").service(func(s *state.Service) { s.ClusterIPs = nil })
	g.Expect(headless.initSays("db:8080 - no response").causes()).To(only("init-blocked"), "its ports decide nothing")
}

func TestAWrongPortIsAWarningOnAStepThatWentWell(t *testing.T) {
	g := NewWithT(t)
	g.Expect(install(t, "").targeting("psql").wentWell()).To(warning("service-wrong-port", "targetPort psql"))
	g.Expect(install(t, "").targeting("8081").wentWell()).To(warning("service-wrong-port", "targetPort 8081"))
	g.Expect(install(t, "").targeting("sql").wentWell()).To(BeEmpty())
	metrics := func(s *state.Service) { s.Ports = append(s.Ports, state.ServicePort{Port: 9187, Target: "9187"}) }
	g.Expect(install(t, "").service(metrics).wentWell()).To(BeEmpty(), "a second port is often left undeclared")
}

func TestAServiceWithNoReadyPodPointsAtItsWorkload(t *testing.T) {
	g := NewWithT(t)
	unready := install(t, "").initSays(refused)
	unready.With("Pod/db-1", func(o *state.Object) { o.Pod.Ready = false })
	g.Expect(unready.causes()).To(only("service-not-ready", "why Deployment/db is not ready"))

	zero := install(t, "").crashesWith(refused)
	zero.Deleted("Pod/db-1").With("Deployment/db", func(o *state.Object) { o.Workload = &state.Workload{} })
	g.Expect(zero.causes()).To(only("service-not-ready", "zero replicas"))

	absent := install(t, "").initSays(refused)
	absent.Deleted("Pod/db-1").Deleted("Deployment/db")
	g.Expect(absent.causes()).NotTo(ContainElement(finding("service-not-ready")))

	own := map[string]string{"app": "app"}
	g.Expect(install(t, "").selecting(own).initSays(refused).causes()).To(only("service-not-ready", "only the pods of Deployment/app itself"))
	g.Expect(install(t, "").selecting(own).runsAndSays(refused).causes()).To(only("probe-failing"), "members look for each other")
}

const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: seed}}`

func TestAFailedJobIsExplainedBesideItsFailure(t *testing.T) {
	c := install(t, "", job).dangling().unready("Job/seed", state.Container{Name: "seed", Exit: &state.Exit{Code: 1}}, refused)
	c.With("Pod/seed-1", func(o *state.Object) { o.Pod.Ending = timeline.Failed })
	retried := *c.Builder
	NewWithT(t).Expect(retried.Ended("Job/seed", timeline.Completed).Findings()).NotTo(ContainElement(HaveField("Severity", result.Error)))
	c.Ended("Job/seed", timeline.Failed)
	NewWithT(t).Expect(c.causes()).To(ConsistOf(finding("job-failed"), finding("service-selects-nothing", "exits with status 1")))
}

func TestARunningJobIsStuckOnlyIfItKeepsComplaining(t *testing.T) {
	for log, want := range map[string]result.StuckBy{refused: "", refused + "\n" + refused: result.NoProgress} {
		c := install(t, "", job).dangling().unready("Job/seed", state.Container{Name: "seed", Running: true}, log)
		c.With("Pod/db-1", func(o *state.Object) { o.Pod.Containers = []state.Container{{Running: true}} })
		c.Patience, c.Now = 10, c.Now+20
		NewWithT(t).Expect(analysis.Stuck(facts.Of(c.Evidence))).To(Equal(want), log)
	}
}
