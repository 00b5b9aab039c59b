package facts

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ListeningIn reads /proc/PID/net/tcp and tcp6 of a pod's process, one after the other. It is nil for a text that is no such table.
func ListeningIn(tables string) *state.Listening {
	if !strings.Contains(tables, "local_address") {
		return nil
	}
	const listens = "0A"
	var open, loopback []int32
	for line := range strings.Lines(tables) {
		columns := strings.Fields(line)
		if len(columns) < 4 || columns[3] != listens {
			continue
		}
		switch address, port, ok := socketIn(columns[1]); {
		case !ok:
		case address.IsLoopback():
			loopback = append(loopback, port)
		default:
			open = append(open, port)
		}
	}
	loopback = slices.DeleteFunc(loopback, func(port int32) bool { return slices.Contains(open, port) })
	slices.Sort(open)
	slices.Sort(loopback)
	return &state.Listening{Ports: slices.Compact(open), Loopback: slices.Compact(loopback)}
}

// socketIn reads 0100007F:1F90. The kernel prints each four bytes of an address as a number, and every node of kind is little-endian.
func socketIn(text string) (address netip.Addr, port int32, ok bool) {
	host, digits, _ := strings.Cut(text, ":")
	raw, badHost := hex.DecodeString(host)
	number, badPort := strconv.ParseUint(digits, 16, 16)
	if badHost != nil || badPort != nil || len(raw)%4 != 0 {
		return address, 0, false
	}
	for word := range slices.Chunk(raw, 4) {
		binary.BigEndian.PutUint32(word, binary.LittleEndian.Uint32(word))
	}
	address, ok = netip.AddrFromSlice(raw)
	return address.Unmap(), int32(number), ok
}

// ListensElsewhere lists the open ports of a pod that neither a container declares nor a probe asks. It is nil if they were not read.
func ListensElsewhere(pod state.Pod) []int32 {
	if pod.Listening == nil {
		return nil
	}
	return lists.Filter(pod.Listening.Ports, func(port int32) bool {
		return !slices.Contains(pod.Probed, port) && !slices.ContainsFunc(pod.Ports, func(p state.Port) bool { return p.Number == port })
	})
}

// TargetOf is the number of the pod's port to which a Service sends one of its own. It is zero for a name that the pod lacks.
func TargetOf(port state.ServicePort, pod state.Pod) int32 {
	if named, found := lists.First(pod.Ports, func(p state.Port) bool { return p.Name == port.Target }); found {
		return named.Number
	}
	return portNumber(port.Target)
}

// PodsToListenTo lists the running pods whose open ports would tell more of a step: those that fail a probe, and those that refuse a client.
func (e Step) PodsToListenTo() state.Snapshot {
	pods := e.PodsFailingProbes()
	for _, w := range e.Waits() {
		if service := w.Fault.Service; service != nil && w.Complaint.Kind == ConnectionRefused {
			pods = append(pods, lists.Filter(e.Live.LivePods(), func(pod state.Object) bool { return slices.Contains(service.Owners, pod.Subject()) })...)
		}
	}
	running := lists.Filter(pods, func(pod state.Object) bool { return pod.Pod.Runs() })
	return lists.UniqueBy(running, state.Object.Subject)
}

var saysListening = lazily(`(?i)\b(?:listen|serving|server (?:is )?(?:running|started))\w*\b[^\n]*?(?:[\w\]* ]:|\bport[ =:"]+)(\d{2,5})\b`)

// AnnouncedPorts are those on which a container's log says that it listens. They stand in for the node's, which a restart closes.
func (e Step) AnnouncedPorts(pod timeline.Ref, container string) (ports []int32) {
	for _, log := range e.ContainerEvents(pod, container, timeline.Logged) {
		for _, line := range lists.Filter(strings.Split(log.Message, "\n"), func(line string) bool { return WeightOf(line) == PlainLine }) {
			if match := saysListening().FindStringSubmatch(line); match != nil {
				ports = lists.Unique(ports, []int32{portNumber(match[1])})
			}
		}
	}
	return ports
}
