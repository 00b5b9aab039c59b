package facts_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func TestListeningIn(t *testing.T) {
	const tables = `  sl  local_address rem_address   st tx_queue rx_queue
   0: 00000000:0050 00000000:0000 0A 00000000:00000000
   1: 0100007F:1F90 00000000:0000 0A 00000000:00000000
   2: 0500F40A:C350 0700600A:1538 01 00000000:00000000
   3: 0100007F:0050 00000000:0000 0A 00000000:00000000
   4: 00000:zz 00000000:0000 0A
  sl  local_address                         remote_address                        st
   0: 00000000000000000000000000000000:0050 00000000000000000000000000000000:0000 0A
   1: 00000000000000000000000001000000:2382 00000000000000000000000000000000:0000 0A
   2: 0000000000000000FFFF00000100007F:0BB8 00000000000000000000000000000000:0000 0A
`
	g := NewWithT(t)
	g.Expect(facts.ListeningIn(tables)).To(Equal(&state.Listening{Ports: []int32{80}, Loopback: []int32{3000, 8080, 9090}}))
	g.Expect(facts.ListeningIn("  sl  local_address rem_address\n")).To(Equal(&state.Listening{}))
	g.Expect(facts.ListeningIn("cat: /proc/7/net/tcp: No such file or directory")).To(BeNil())
}
