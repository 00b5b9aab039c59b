package hooks_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const laterService = "hook-needs-later-service"

func database(annotations string) string {
	return chart(object("Service/db", annotations, "spec: {selector: {app: db}, ports: [{port: 5432}]}"), withPods("StatefulSet/db", annotations, works))
}

// migrating starts a hook whose one container has the given fields and log.
func migrating(t *testing.T, container, log string, others ...string) *analysistest.Builder {
	pod := "containers: [{name: main, " + container + "}], volumes: [{name: files, configMap: {name: files}}]"
	b := analysistest.Step(t, result.Install, chart(append(others, withPods("Job/migrate", preInstall, pod))...))
	if b.Created("Job/migrate").UnreadyPod("Job/migrate", running("main")); log != "" {
		b.Logged("Pod/migrate-1", "main", log)
	}
	return b
}

func failed(b *analysistest.Builder) *analysistest.Builder {
	return b.Event(timeline.Event{Object: "Pod/migrate-1", Verb: timeline.Failed, Container: "main"}).Ended("Job/migrate", timeline.Failed).Claims(result.Failed, "")
}

func TestAHooksAddressIsFoundWithoutALog(t *testing.T) {
	settings := chart(database(""),
		object("Secret/url", preInstall, `stringData: {url: "postgres://app:hunter2@db/app", user: app}`),
		object("ConfigMap/env", preInstall, "data: {PGHOST: db}"),
		object("ConfigMap/files", preInstall, `data: {app.yaml: "database:\n  host: db\n"}`))
	for container, source := range map[string]string{
		"args: [nc, -z, db, '5432']":                                                  "its command",
		"args: [pg_isready, -h, db]":                                                  "its command",
		"args: [ping6, db-0.db.shop.svc.cluster.local]":                               "its command",
		"env: [{name: DSN, value: 'tcp(db:5432)'}]":                                   "its variable DSN",
		"env: [{name: U, valueFrom: {secretKeyRef: {name: url, key: url}}}]":          "the key url of Secret/url",
		"envFrom: [{secretRef: {name: url}}]":                                         "the key url of Secret/url",
		"envFrom: [{configMapRef: {name: env}}]":                                      "the key PGHOST of ConfigMap/env",
		"volumeMounts: [{name: files}]":                                               "the key app.yaml of ConfigMap/files",
		"env: [{name: HOST, valueFrom: {configMapKeyRef: {name: env, key: PGHOST}}}]": "the key PGHOST of ConfigMap/env",
	} {
		for _, end := range []func(*analysistest.Builder) *analysistest.Builder{stuck, failed} {
			found := end(migrating(t, container, "", settings)).Findings()
			expect(t, found).To(reports("Service/db (templates/all.yaml) is created only after the hook", "a plain Job that waits for Service/db"), container)
			expect(t, found[0].Evidence).To(ContainElement(HaveSuffix(source)), container)
			expect(t, fmt.Sprint(found)).NotTo(ContainSubstring("hunter2"))
		}
	}
	for _, container := range []string{
		"args: [rake, 'db:migrate']", "args: [migrate, --path, /db]", "args: [psql, -h, db.example.com]", "args: [psql, -h, db-external]",
		"args: ['postgres://db:secret@elsewhere/db']", "env: [{name: PGDATABASE, value: db}]", "env: [{name: U, valueFrom: {secretKeyRef: {name: url, key: user}}}]",
	} {
		expect(t, stuck(migrating(t, container, "", settings)).Findings(laterService)).To(BeEmpty(), container)
	}
}

func TestALogBearsAnAddressOutOrPointsElsewhere(t *testing.T) {
	const given = "env: [{name: DB_HOST, value: db}]"
	for log, blamed := range map[string]bool{
		`psql: error: could not translate host name "db" to address`: true,
		"dial tcp: lookup db on 10.96.0.10:53: no such host":         true,
		"db:5432 - no response":                                      true,
		"12:30:01 socket.gaierror: Name or service not known":        true,
		"dial tcp: lookup cache: no such host":                       false,
		"cache:6379 - no response":                                   false,
		"open /etc/db: no such file or directory":                    false,
		"the column exists already":                                  false,
		`Get "https://10.96.0.1/api/v1/secrets": i/o timeout`:        false,
	} {
		found := failed(migrating(t, given, log, database(""))).Findings(laterService, "job-failed")
		expect(t, found).To(ConsistOf(HaveField("ID", map[bool]string{true: laterService, false: "job-failed"}[blamed])), log)
	}
	builtIn := failed(migrating(t, "", "getaddrinfo ENOTFOUND db", database("")))
	expect(t, builtIn.Findings()).To(reports("needs Service/db", ""), "the address may be built into the image")
}

func TestPatienceEndsOnlyAHookThatIsKnownToWait(t *testing.T) {
	const given = "env: [{name: PGHOST, value: db}]"
	expect(t, patienceEnds(migrating(t, given, "waiting for the database", database("")))).To(BeTrue())
	expect(t, patienceEnds(migrating(t, given+", args: ['until pg_isready -q; do sleep 1; done']", "", database("")))).To(BeTrue())
	expect(t, patienceEnds(migrating(t, given, "unpacking", database("")))).To(BeFalse())
}

func TestOnlyAServiceThatComesLaterIsBlamed(t *testing.T) {
	const dials = "args: ['db:5432']"
	expect(t, stuck(migrating(t, dials, "", database("")).Deployed()).Findings(laterService)).To(BeEmpty())
	expect(t, stuck(migrating(t, dials, "", database(preInstall+weight(-1)))).Findings(laterService)).To(BeEmpty())
	expect(t, stuck(migrating(t, dials, "", database("")).Ended("Job/migrate", timeline.Completed)).Findings(laterService)).To(BeEmpty())
	expect(t, stuck(migrating(t, dials, "", database(preInstall+weight(1)))).Findings()).To(reports("Service/db", "a higher helm.sh/hook-weight"))
	expect(t, stuck(migrating(t, dials, "", database(postInstall))).Findings()).To(reports("Service/db", "make Job/migrate a post-install hook"))
	expect(t, stuck(migrating(t, dials, "", database("")).Created("Service/db")).Findings()).To(reports("StatefulSet/db (templates/all.yaml), which runs the pods", "plain Job"))
}

func TestAnInitContainerThatWaitsForALaterServiceHasOneCause(t *testing.T) {
	b := analysistest.Step(t, result.Install, chart(database(""), withPods("Job/migrate", preInstall, "initContainers: [{name: wait, args: ['db:5432']}], "+works)))
	b.Created("Job/migrate").UnreadyPod("Job/migrate", state.Container{Name: "wait", Init: true, Running: true}).Logged("Pod/migrate-1", "wait", "nc: bad address 'db'")
	errors := slices.DeleteFunc(stuck(b).Findings(), func(f result.Finding) bool { return f.Severity != result.Error })
	expect(t, errors).To(reports("Its container wait needs Service/db", ""))
}

func TestANamesakeInAnotherNamespaceIsNotTheChartsService(t *testing.T) {
	for namespace, want := range map[string]int{"shop": 1, "other": 0} {
		b := migrating(t, "args: [db.shop.svc]", "", database("")).With("Pod/migrate-1", func(o *state.Object) { o.Pod.Namespace = namespace })
		expect(t, stuck(b).Findings(laterService)).To(HaveLen(want), namespace)
	}
}
