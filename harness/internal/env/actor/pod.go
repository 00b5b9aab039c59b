package actor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// podSpec is what admission reads of a pod.
type podSpec struct {
	InitContainers, Containers []container
	RestartPolicy              string
	HostNetwork                bool
	SecurityContext            struct{ Sysctls []sysctl }
}

type sysctl struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type container struct {
	RestartPolicy   string
	ImagePullPolicy string
	Ports           []struct {
		ContainerPort int
		Protocol      string
	}
	Resources                                   struct{ Limits map[string]string }
	ReadinessProbe, LivenessProbe, StartupProbe *probe
}

type probe struct {
	Exec                     *struct{}
	HTTPGet, TCPSocket, GRPC *endpoint
}

// endpoint's port is a number or a name.
type endpoint struct{ Port json.RawMessage }

// operation sets the value at a path. Null clears it.
type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

func set[T any](path string, value T) operation {
	encoded, _ := json.Marshal(value) // it holds nothing that JSON lacks
	return operation{"add", path, encoded}
}

// replace fails the patch if the path has gone.
func replace(path, value string) operation { return operation{"replace", path, set(path, value).Value} }

func unset(path string) operation { return operation{"add", path, json.RawMessage("null")} }

// each visits the containers in the order in which they start.
func (p podSpec) each(visit func(path string, c container, keepsRunning bool)) {
	for i, c := range p.InitContainers {
		visit(fmt.Sprintf("/spec/initContainers/%d", i), c, c.RestartPolicy == "Always")
	}
	for i, c := range p.Containers {
		visit(fmt.Sprintf("/spec/containers/%d", i), c, p.RestartPolicy == "Always")
	}
}

// useLocalImages keeps the node from asking a registry again for an image that it has been given.
func (p podSpec) useLocalImages() (patch []operation) {
	p.each(func(path string, c container, _ bool) {
		if c.ImagePullPolicy == "Always" {
			patch = append(patch, set(path+"/imagePullPolicy", "IfNotPresent"))
		}
	})
	return patch
}

// replacePrograms gives the same result for a pod that it has changed already, so an update stays valid.
func (p podSpec) replacePrograms(image string) []operation {
	patch := []operation{unset("/spec/resources")}
	// A pod's containers share its ports, so the first to name one serves it.
	var taken []int
	p.each(func(path string, c container, keepsRunning bool) {
		program := []string{"/actor", "work", "--say", "a stand-in: the real program did not run"}
		if keepsRunning {
			program = []string{"/actor", "stand-in"}
			for _, port := range c.ports() {
				if !slices.Contains(taken, port) {
					taken, program = append(taken, port), append(program, strconv.Itoa(port))
				}
			}
		}
		patch = append(patch, set(path+"/image", image), set(path+"/imagePullPolicy", "IfNotPresent"), set(path+"/command", program),
			unset(path+"/args"), unset(path+"/workingDir"), unset(path+"/lifecycle"), set(path+"/resources", c.smallResources()))
		patch = append(patch, c.quickProbes(path)...)
	})
	// The real program may have had a capability for a low port. On the host's network this setting is not allowed.
	const lowestPort = "net.ipv4.ip_unprivileged_port_start"
	sysctls := p.SecurityContext.Sysctls
	hasLowPort := slices.ContainsFunc(taken, func(port int) bool { return port < 1024 })
	if hasLowPort && !p.HostNetwork && !slices.ContainsFunc(sysctls, func(s sysctl) bool { return s.Name == lowestPort }) {
		patch = append(patch, set("/spec/securityContext/sysctls", append(sysctls, sysctl{lowestPort, "0"})))
	}
	return patch
}

// ports lists the declared and the probed ones. A probe that names its port means a declared one.
func (c container) ports() (ports []int) {
	for _, port := range c.Ports {
		if port.Protocol == "TCP" {
			ports = append(ports, port.ContainerPort)
		}
	}
	for _, p := range []*probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if p == nil {
			continue
		}
		if number, err := strconv.Atoi(string(cmp.Or(p.HTTPGet, p.TCPSocket, p.GRPC, &endpoint{}).Port)); err == nil {
			ports = append(ports, number)
		}
	}
	return ports
}

// smallResources asks for nothing, and still names what a ResourceQuota would insist on.
func (c container) smallResources() map[string]map[string]string {
	limits := map[string]string{}
	for name, roomy := range map[string]string{"cpu": "500m", "memory": "64Mi"} {
		if c.Resources.Limits[name] != "" {
			limits[name] = roomy
		}
	}
	return map[string]map[string]string{"requests": {"cpu": "0", "memory": "0"}, "limits": limits}
}

// quickProbes drops the time that was allowed for the real program's start.
func (c container) quickProbes(path string) (patch []operation) {
	for name, p := range map[string]*probe{"/startupProbe": c.StartupProbe, "/readinessProbe": c.ReadinessProbe, "/livenessProbe": c.LivenessProbe} {
		if p == nil {
			continue
		}
		at := path + name
		patch = append(patch, set(at+"/timeoutSeconds", 10), set(at+"/failureThreshold", 30), set(at+"/successThreshold", 1))
		if name != "/livenessProbe" {
			patch = append(patch, set(at+"/initialDelaySeconds", 0), set(at+"/periodSeconds", 2))
		}
		if p.Exec != nil {
			patch = append(patch, set(at+"/exec/command", []string{"/actor", "work"}))
		}
	}
	return patch
}
