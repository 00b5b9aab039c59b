package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func TestACrashIsFollowedToTheSettingThatItsLogSpeaksOf(t *testing.T) {
	const (
		beside = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {app.conf: "cache_size 3", run.sh: "true"}}
---
{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {selector: {app: app}, ports: [{port: 80}]}}
`
		volumes = "volumes: [{name: conf, configMap: {name: conf}}, {name: data, emptyDir: {}}],"
		mounted = "volumeMounts: [{name: conf, mountPath: /etc/app}, {name: data, mountPath: /data}],"
		user    = "securityContext: {runAsUser: 1000},"
	)
	for name, c := range map[string]struct{ pod, container, log, says, fix string }{
		"a volume that is not mounted": {volumes, "", "Fatal: can't open '/etc/app/app.conf': No such file or directory", "is not mounted in this container", "at /etc/app"},
		"a mount elsewhere":            {volumes, mounted, "open /conf/app.conf: no such file or directory", "is mounted at /etc/app", "at /conf"},
		"another key":                  {volumes, mounted, "open /etc/app/app.yaml: no such file or directory", "has only app.conf and run.sh", "give the key"},
		"a covered folder":             {volumes, mounted, "sh: /data/start: not found", "hides what the image has", "init container"},
		"a path with nothing there":    {"", "args: [--key=/tls/tls.key],", "open /tls/tls.key: no such file or directory", "nothing is mounted there", "at /tls"},
		"a file of the image":          {"", "", "open /usr/share/x: no such file or directory", "", ""},
		"a read-only root":             {"", "securityContext: {readOnlyRootFilesystem: true},", "mkdir /tmp/x: read-only file system", "readOnlyRootFilesystem", "emptyDir"},
		"a read-only mount":            {volumes, mounted, "touch: /etc/app/lock: Read-only file system", "mounted read-only at /etc/app", "writable volume"},
		"a script":                     {volumes, mounted, "sh: /etc/app/run.sh: Permission denied", "a script from ConfigMap/conf", "defaultMode"},
		"a volume of root's":           {volumes + user, mounted, "mkdir '/data/db': Permission denied", "by runAsUser", "fsGroup"},
		"a denial with no path":        {user, "", "addgroup: permission denied (are you root?)", "by runAsUser", "does without root"},
		"a denial of a database":       {user, "", "ERROR: permission denied for table users", "", ""},
		"a denial of root":             {"", "", "mkdir '/data/db': Permission denied", "", ""},
		"a low port":                   {user, "", "[emerg] bind() to 0.0.0.0:80 failed (13: Permission denied)", "port 80, which is below 1024", "NET_BIND_SERVICE"},
		"a port of the node":           {"hostNetwork: true,", "", "listen tcp :9100: bind: address already in use", "port 9100 is taken", "hostNetwork"},
		"a Service's variable":         {"", "", `invalid port "tcp://10.96.0.7:80"`, "APP_PORT", "enableServiceLinks"},
		"a port that is no number":     {"", "", "RangeError: options.port should be >= 0. Received NaN.", "It may read APP_PORT", "enableServiceLinks"},
		"a plain last line":            {"", `env: [{name: DB_URL, value: ""}],`, "DB_URL environment variable is not set", "leaves empty", "DB_URL"},
		"an empty variable":            {"", `env: [{name: DB_URL, value: ""}],`, "error: DB_URL must be set", "DB_URL, which the chart leaves empty", "DB_URL"},
		"a renamed variable":           {"", "env: [{name: OLD_DB_URL, value: x}],", "error: missing APP_DB_URL", "It sets OLD_DB_URL", "set APP_DB_URL"},
		"a variable from elsewhere":    {"", "envFrom: [{secretRef: {name: theirs}}],", "error: missing APP_DB_URL", "", ""},
		"a quoted value":               {"", `env: [{name: LIMIT, value: "1e+06"}],`, `error: parsing "1e+06": invalid syntax`, "in the variable LIMIT", "LIMIT"},
		"an option":                    {"", "args: [--old-flag=1],", "flag provided but not defined: -old-flag", "the option --old-flag", "remove that option"},
		"a word of a file":             {volumes, mounted, `fatal: unknown directive "cache_size"`, "the file app.conf of ConfigMap/conf", "correct that file"},
		"a line that is no complaint":  {"", `env: [{name: DB_URL, value: ""}],`, "using DB_URL\nbye", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := installed(t, deployment("", c.pod, c.container)+beside).UnreadyPod(app, running())
			found := exits(b, appPod, "app", 0, state.Exit{Code: 1, Reason: "Error"}).Logged(appPod, "app", c.log).Findings("container-crashing")
			if g := NewWithT(t); c.says == "" {
				g.Expect(found).To(fix("fix the error in the container's log"))
			} else {
				g.Expect(found).To(And(only("container-crashing", c.says), fix(c.fix)))
			}
		})
	}
}
