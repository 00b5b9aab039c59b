package facts

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const refusedByDatabase = "dial tcp db:5432: connect: connection refused"

var bearingOfLog = map[string]bearing{
	refusedByDatabase + strings.Repeat("\n\tat Net.connect(Net.java:1)", 9):                      namesTheService,
	refusedByDatabase + strings.Repeat("\nsee the manual", 7):                                    namesTheService,
	refusedByDatabase + strings.Repeat("\nsee the manual", 8):                                    namesNoPeer,
	refusedByDatabase + "\nconnected":                                                            namesNoPeer,
	"** server can't find db.cluster.local: NXDOMAIN\n** server can't find db.lan.org: NXDOMAIN": namesTheService,
	"HTTPConnectionPool(host='cache', port=80): Max retries exceeded":                            pointsElsewhere,
	"cannot reach host cache:6379":                                                               pointsElsewhere,
	"dial tcp 10.0.0.1:5432: i/o timeout":                                                        namesSomePeer,
}

func TestALogBearsOnAService(t *testing.T) {
	service := stepInShop(t, databaseService).Backends().Of("Service/db")
	for log, want := range bearingOfLog {
		got, _ := readLog(log).bearingOn(service, false)
		NewWithT(t).Expect(got).To(Equal(want), log)
	}
}

// A complaint holds only what the log does. A stack trace leaves it alone, progress ends it, and a later complaint replaces it.
func FuzzLog(f *testing.F) {
	for log := range bearingOfLog {
		f.Add(log)
	}
	f.Add(`User "system:serviceaccount:shop:app" cannot list resource "pods" in API group ""`)
	f.Fuzz(func(t *testing.T, log string) {
		g := NewWithT(t)
		log = strings.TrimSpace(log)
		after := func(more string) Complaint { return readLog(log + more).complaint(recentLines) }
		said := after("")
		g.Expect(strings.Split(log, "\n")).To(ContainElement(said.Line))
		g.Expect(strings.ToLower(log)).To(ContainSubstring(said.Address.Host))
		if said.Address.Port != 0 {
			g.Expect(log).To(ContainSubstring(strconv.Itoa(int(said.Address.Port))))
		}
		_, denied := said.Denial()
		g.Expect(denied).To(Equal(said.Kind == RequestForbidden))
		if said.Kind != NoComplaint {
			g.Expect(after("\n\tat Main.run(Main.java:1)")).To(Equal(said))
		}
		g.Expect(after("\nconnected").Kind).To(Equal(NoComplaint))
		g.Expect(after("\n" + refusedByDatabase)).To(Equal(Complaint{ConnectionRefused, refusedByDatabase, Address{"db", 5432}}))
	})
}
