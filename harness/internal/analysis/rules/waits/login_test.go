package waits_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func TestARefusedLoginIsTracedToItsSetting(t *testing.T) {
	const (
		secret   = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {right: sesame, wrong: barley, broken: "sesame\n"}}`
		server   = "env: [{name: POSTGRES_PASSWORD, value: sesame}, {name: POSTGRES_USER, value: shop}]"
		untraced = "the user or the password is wrong"
	)
	password := func(secret, key string) string {
		return fmt.Sprintf("{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: %s, key: %s}}}", secret, key)
	}
	for name, c := range map[string]struct{ client, server, want string }{
		"empty":                {"{name: DB_PASSWORD, value: ''}", server, "password, DB_PASSWORD, is empty"},
		"another":              {password("db", "wrong"), server, "DB_PASSWORD from the key wrong of Secret/db, is not the one"},
		"a line break":         {password("db", "broken"), server, "only in white space"},
		"in a URL":             {"{name: DATABASE_URL, value: 'postgres://shop:barley@db/shop'}", server, "has its password in POSTGRES_PASSWORD"},
		"another user":         {password("db", "right") + ", {name: DB_USER, value: cart}", server, "user, DB_USER, is not the one"},
		"a server's flag":      {password("db", "wrong"), "args: [--requirepass, sesame]", "has its password in --requirepass"},
		"beside another peer":  {password("db", "wrong") + ", {name: SMTP_PASSWORD, value: ''}", server, "DB_PASSWORD from"},
		"the same":             {password("db", "right") + ", {name: DB_USER, value: shop}", server, untraced},
		"the user's Secret":    {password("own", "any"), server, untraced},
		"the server's unknown": {password("db", "wrong"), "env: [" + password("own", "any") + "]", untraced},
		"only a switch":        {"{name: ALLOW_EMPTY_PASSWORD, value: ''}", server, untraced},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			release := install(t, "containers: [{name: app, env: [{name: DB_HOST, value: db}, "+c.client+"]}]", secret)
			db, err := manifest.Parse("{apiVersion: apps/v1, kind: Deployment, metadata: {name: db}, "+
				"spec: {template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, "+c.server+"}]}}}}", "chart/templates/all.yaml")
			g.Expect(err).NotTo(HaveOccurred())
			release.Manifest[0] = db[0]
			found := release.crashesWith(`FATAL:  password authentication failed for user "shop"`).causes()
			g.Expect(found).To(only("container-refused", c.want))
			g.Expect(fmt.Sprint(found)).NotTo(MatchRegexp("sesame|barley"))
		})
	}
}

func TestARefusedConnectionIsHeldAgainstThePeersOpenPorts(t *testing.T) {
	for want, listening := range map[string]state.Listening{
		"The pod listens on 5432":        {Ports: []int32{5432}},
		"port 8080 of localhost only":    {Loopback: []int32{8080}},
		"check that the program listens": {Ports: []int32{8080}},
	} {
		c := install(t, "")
		c.With("Pod/db-1", func(o *state.Object) { o.Pod.Listening = &listening })
		NewWithT(t).Expect(c.crashesWith(refused).causes()).To(only("container-refused", want))
	}
}
