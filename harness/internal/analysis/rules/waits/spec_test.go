package waits_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

func TestASilentScriptShowsWhatItWaitsFor(t *testing.T) {
	for _, text := range []string{
		"until nc -z -w 2 HOST 5432; do sleep 1; done",
		"until timeout 2 wget -q -O /dev/null http://HOST:5432/ 2>/dev/null; do sleep 1; done",
		"while ! pg_isready -q -h HOST -p 5432; do sleep 1; done",
		"until mysqladmin ping --host=HOST -p 1234 \\\n --silent; do sleep 1; done",
		"until nslookup HOST.$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace).svc.cluster.local; do sleep 2; done",
		"until getent hosts HOST; do sleep 2; done",
		"until (: </dev/tcp/HOST/5432); do sleep 1; done",
		"/wait-for-it.sh HOST:5432 -q",
		"psql postgres://app:1234@HOST:5432/app",
	} {
		g := NewWithT(t)
		dialing := func(host string) cluster {
			return install(t, script(strings.ReplaceAll(text, "HOST", host))).initSays("")
		}
		g.Expect(dialing("db").dangling().causes()).To(only("service-selects-nothing"), text)
		g.Expect(dialing("dbs").causes()).To(only("init-no-such-host", "looks up dbs"), text)
		g.Expect(dialing("db").causes()).To(only("init-blocked", "It dials", "Service/db"), text)
	}
}

func TestWhatAScriptDoesNotWaitFor(t *testing.T) {
	for text, log := range map[string]string{
		"until [ -f /ready ]; do echo curl http://dbs; done # nc dbs 80": "",
		"until [ -f /ready ]; do sleep 1; done; configure --peer db:80":  "",
		"until cat /ready; do sleep 1; done; nc -z db 5432":              "can't find file /ready",
		"until nc -z dbs-$i 5432; do sleep 1; done":                      "",
		"until nc -z localhost 5432; do sleep 1; done":                   "",
		"until nc -z db.example.com 5432; do sleep 1; done":              "",
		"check-config && curl http://dbs":                                "line 3: unknown key",
	} {
		NewWithT(t).Expect(install(t, script(text)).dangling().initSays(log).causes()).To(only("init-blocked"), text)
	}
}

func TestTheSpecIsNotTrustedWhereItMayNotHold(t *testing.T) {
	g := NewWithT(t)
	waits := script("until nc -z dbs 5432; do sleep 1; done")
	g.Expect(install(t, waits+", hostAliases: [{hostnames: [dbs]}]").initSays("").causes()).To(only("init-blocked"))
	for _, doubt := range []func(cluster){
		func(c cluster) { c.ExternalWriters = true },
		func(c cluster) { c.StandIn = true },
		func(c cluster) {
			c.Drifted = map[timeline.Ref][]string{"Deployment/app": {"spec.template.spec.initContainers[0].command"}}
		},
	} {
		c := install(t, waits).initSays("")
		doubt(c)
		g.Expect(c.causes()).To(only("init-blocked"))
	}
}

const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {
  DB_HOST: db, DB_PORT: "5433", wait.sh: "until nc -z db 5434; do sleep 1; done", app.yaml: "url: jdbc:postgresql://db:5435/app"}}`

func TestAnAddressIsFollowedThroughVariablesAndConfigMaps(t *testing.T) {
	const mounted = `volumeMounts: [{name: files}]}], volumes: [{name: files, `
	for container, want := range map[string]struct{ log, port string }{
		`args: ["until nc -z $DB_HOST ${DB_PORT:-1}; do :; done"], envFrom: [{configMapRef: {name: settings}}]}]`: {"", "5433"},
		`args: [wait-for, $(PEER)], env: [{name: H, valueFrom: {configMapKeyRef: {name: settings, key: DB_HOST}}},
		  {name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}, {name: PEER, value: "$(H).$(NS):80"}]}]`: {"", "80"},
		`command: [sh, /files/wait.sh], ` + mounted + `configMap: {name: settings}}]`: {"", "5434"},
		`envFrom: [{configMapRef: {name: settings}}]}]`:                               {"socket.timeout: timed out", "5433"},
		mounted + `projected: {sources: [{configMap: {name: settings}}]}}]`:           {"SocketTimeoutException: Connect timed out", "5435"},
	} {
		c := install(t, "initContainers: [{name: wait, "+strings.ReplaceAll(container, "\t", ""), settings).initSays(want.log)
		NewWithT(t).Expect(c.causes()).To(only("service-wrong-port", "has no port "+want.port+","), container)
	}
}

func TestASettingCountsOnlyIfTheLogComplainsOfTheNetwork(t *testing.T) {
	g := NewWithT(t)
	const app = `containers: [{name: app, env: [{name: PGHOST, value: dbs}, {name: URL, value: "redis://db:5432"}]}]`
	g.Expect(install(t, app).crashesWith("socket.gaierror: [Errno -2] Name or service not known").causes()).To(only("container-no-such-host", "looks up dbs"))
	g.Expect(install(t, app).runsAndSays("dbs:5432 - no response").causes()).To(only("container-no-such-host", "looks up dbs"))
	g.Expect(install(t, app).dangling().crashesWith("KeyError: 'TOKEN'").causes()).To(only("container-crashing"))
	g.Expect(install(t, app).dangling().crashesWith("dial tcp 127.0.0.1:80: connection refused").causes()).To(only("container-crashing"))
}

func TestASecretShowsWhichServiceIsDialedAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	const app, log = `containers: [{name: app, envFrom: [{secretRef: {name: url}}]}]`, "socket.timeout: timed out"
	told := func(url string) cluster {
		return install(t, app, `{apiVersion: v1, kind: Secret, metadata: {name: url}, stringData: {URL: "`+url+`"}}`).dangling().crashesWith(log)
	}
	found := told("pg://app:hunter2@db:31337/app").causes()
	g.Expect(found).To(only("service-selects-nothing"))
	g.Expect(fmt.Sprint(found)).NotTo(MatchRegexp("hunter2|31337"))
	g.Expect(told("pg://app:hunter2@dbs:5432/app").causes()).To(only("container-crashing"))
}

func TestOnlyAProgramThatHasEndedIsReadFarBack(t *testing.T) {
	log := refused + strings.Repeat("\nsee the manual", 6)
	NewWithT(t).Expect(install(t, "").dangling().crashesWith(log).causes()).To(only("service-selects-nothing"))
	NewWithT(t).Expect(install(t, "").dangling().runsAndSays(log).causes()).To(only("probe-failing"))
}
