package waits

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// address is what a container dials. Its port is zero if that is not known.
type address struct {
	host string
	port int32
}

func (a address) String() string {
	if a.port == 0 {
		return a.host
	}
	return a.host + ":" + strconv.Itoa(int(a.port))
}

// matchAddress reads the groups named host and port.
func matchAddress(pattern *regexp.Regexp, text string) (address, bool) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return address{}, false
	}
	found := address{host: strings.ToLower(strings.Trim(match[pattern.SubexpIndex("host")], "[]."))}
	if at := pattern.SubexpIndex("port"); at >= 0 {
		found.port = portNumber(match[at])
	}
	return found, true
}

// portNumber is zero for a text that is none.
func portNumber(text string) int32 {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(number)
}

func (a address) isIP() bool {
	_, err := netip.ParseAddr(a.host)
	return err == nil
}

// labels splits the host at its dots, without the cluster's domain.
func (a address) labels() []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSuffix(a.host, ".cluster.local"), ".svc"), ".")
}

// isOwn reports whether the address is that of the pod itself.
func (a address) isOwn(pod state.Object) bool {
	if ip, err := netip.ParseAddr(a.host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified() || a.host == pod.Pod.IP
	}
	first := a.labels()[0]
	return first == "localhost" || first == pod.Ref.Name()
}

// isLocal reports whether only a Service in the pod's own namespace could have that name.
func (a address) isLocal(pod state.Object) bool {
	labels := a.labels()
	return a.host != "" && !a.isIP() && (len(labels) == 1 || len(labels) == 2 && labels[1] == pod.Pod.Namespace)
}

// service finds the Service that a pod reaches under the address, as the cluster's DNS and kube-proxy would.
func (a address) service(e facts.Step, pod state.Object) (state.Object, bool) {
	labels := a.labels()
	for _, object := range e.Live {
		service := object.Service
		if service == nil {
			continue
		}
		names := func(labels []string) bool {
			return slices.Equal(labels, []string{object.Ref.Name(), service.Namespace}) ||
				slices.Equal(labels, []string{object.Ref.Name()}) && service.Namespace == pod.Pod.Namespace
		}
		// A headless Service also gives each of its pods a name.
		if slices.Contains(service.ClusterIPs, a.host) || names(labels) || isHeadless(service) && names(labels[1:]) {
			return object, true
		}
	}
	return state.Object{}, false
}

func isHeadless(service *state.Service) bool { return len(service.ClusterIPs) == 0 }
