package waits_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMissingHostIsReadInEveryProgramsWords(t *testing.T) {
	for _, log := range []string{
		"dial tcp: lookup dbs on 10.96.0.10:53: no such host",
		"dial tcp: lookup dbs on 10.96.0.10:53: server misbehaving",
		"** server can't find dbs: SERVFAIL",
		`nc: getaddrinfo for host "dbs" port 5432: Temporary failure in name resolution`,
		`nc: getaddrinfo for host "dbs" port 5432: Try again`,
		`psql: error: could not translate host name "dbs" to address: Try again`,
		"ConnectionError: HTTPConnectionPool(host='dbs', port=80): Max retries exceeded ([Errno -3] Try again)",
		"nc: bad address 'dbs'\nwaiting for the database",
		"wget: bad address 'dbs:5432'",
		"wget: unable to resolve host address ‘dbs’",
		"nslookup: can't resolve 'dbs'",
		"** server can't find dbs.run.svc.cluster.local: NXDOMAIN",
		"** server can't find dbs.cluster.local: NXDOMAIN\n\n** server can't find dbs.lan.example: NXDOMAIN",
		`nc: getaddrinfo for host "dbs" port 5432: Name or service not known`,
		"curl: (6) Could not resolve host: dbs",
		`psql: error: could not translate host name "dbs" to address: Name does not resolve`,
		"Could not connect to Redis at dbs:6379: Name or service not known",
		"ERROR 2005 (HY000): Unknown MySQL server host 'dbs' (-2)",
		"Caused by: java.net.UnknownHostException: dbs\n" + strings.Repeat("\tat java.base/java.net.Socket.connect(Socket.java:633)\n", 8) + "\t... 12 more",
		"Error: getaddrinfo ENOTFOUND dbs\n    at onlookup (node:dns:107:26) {\n  errno: -3008,\n  syscall: 'getaddrinfo',\n  hostname: 'dbs'\n}\n\nNode.js v20.11.0",
		"Error: getaddrinfo ENOTFOUND dbs\n    at onlookup (node:dns:107:26) {\n  errno: -3008,\n  code: 'ENOTFOUND',\n  hostname: 'dbs'\n}",
		"ConnectionError: HTTPConnectionPool(host='dbs', port=80): Max retries exceeded ([Errno -2] Name or service not known)",
	} {
		g := NewWithT(t)
		g.Expect(install(t, "").initSays(log).causes()).To(only("init-no-such-host", "looks up dbs", "write db in the place of dbs"), log)
		g.Expect(install(t, "").crashesWith(log).causes()).To(only("container-no-such-host", "looks up dbs"), log)
	}
}

func TestAFailedConnectionIsReadInEveryProgramsWords(t *testing.T) {
	for _, log := range []string{
		"dial tcp 10.96.0.7:5432: connect: connection refused",
		"db:5432 - no response",
		`psql: error: connection to server at "db" (10.96.0.7), port 5432 failed: Connection refused`,
		"curl: (7) Failed to connect to db.run.svc port 5432 after 2 ms: Couldn't connect to server",
		"wget: can't connect to remote host (10.96.0.7): Connection refused",
		"nc: connect to db (10.96.0.7) port 5432 (tcp) failed: Connection refused",
		"Could not connect to Redis at db:5432: Connection refused",
		"ERROR 2003 (HY000): Can't connect to MySQL server on 'db:5432' (111)",
		"org.postgresql.util.PSQLException: Connection to db:5432 refused.\nCaused by: java.net.ConnectException: Connection refused\n\tat Net.connect(Net.java:1)",
		"AnnotatedConnectException: Connection refused: db/10.96.0.7:5432",
		"Error: connect ECONNREFUSED db:5432",
		"ConnectionRefusedError: [Errno 111] Connect call failed ('10.96.0.7', 5432)",
		"waiting for db.run:5432",
	} {
		g := NewWithT(t)
		g.Expect(install(t, "").dangling().initSays(log).causes()).To(only("service-selects-nothing"), log)
		g.Expect(install(t, "").targeting("8081").runsAndSays(log).causes()).To(only("service-wrong-port", "8081"), log)
	}
}

func TestWhatIsNoMissingHost(t *testing.T) {
	for _, log := range []string{
		"can't find file /etc/ready",
		"Module not found: Can't resolve 'fs'",
		"cat: can't open '/etc/ready': No such file or directory",
		"java.net.UnknownHostException: app-1: app-1: Name or service not known",
		"lookup app-1.apps.run.svc.cluster.local: no such host",
		"lookup localhost on 10.96.0.10:53: no such host",
		"nc: bad address '10.244.0.9'",
		"** server can't find db.svc.cluster.local: NXDOMAIN\n** server can't find db.lan.example: NXDOMAIN",
		"nc: bad address 'dbs'\nresolved\nmigrating 1\nmigrating 2\nwaiting for lock",
		"nc: bad address 'dbs'\nconnected",
		"waiting for lock:5",
	} {
		g := NewWithT(t)
		g.Expect(install(t, "").initSays(log).causes()).To(only("init-blocked"), log)
		g.Expect(install(t, "").crashesWith(log).causes()).To(only("container-crashing"), log)
	}
}
