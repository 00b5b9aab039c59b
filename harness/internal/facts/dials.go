package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Program is what the chart tells one container, and so what that dials. It gives out nothing of a Secret's value.
type Program struct {
	manifest.Container
	Owner     manifest.Object
	Namespace string
	// Queries lists what its script asks the API server about.
	Queries []Query

	step        Step
	pod         *corev1.PodSpec
	command     string
	environment []setting
	known       variables
	script      script
	// dialed holds the addresses that the script gives to well-known clients, and inScript those and all others in it.
	dialed, inScript []Address
	dials            func() []Dial
}

// Dial is an address that a container is given.
type Dial struct {
	Address
	// Service is the one that it leads to. It is nil if there is none. OfPod marks the address of one pod behind it.
	Service *Service
	OfPod   bool
	// Field is the path at which the container is given it. Dials leaves out Source, which says in words where it is written.
	Source, Field string
	// InCommand marks one that the container is likely to use as it starts, and ByClient one that a well-known client does use.
	InCommand, ByClient bool
}

// Programs lists those of the init containers, and then the containers, of a rendered object.
func (s Step) Programs(owner manifest.Object) []*Program {
	type byOwner map[*unstructured.Unstructured][]*Program
	known := once(s, "programs", func() byOwner { return byOwner{} })
	programs, read := known[owner.Body]
	if !read {
		programs = lists.Map(owner.Containers(), func(container manifest.Container) *Program { return s.readProgram(owner, container) })
		known[owner.Body] = programs
	}
	return programs
}

// ownNamespace is how a script commonly learns its namespace.
const ownNamespace = "$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace)"

func (s Step) readProgram(owner manifest.Object, container manifest.Container) *Program {
	p := &Program{Container: container, Owner: owner, Namespace: s.NamespaceOf(owner), step: s, pod: owner.PodSpec()}
	argv := slices.Concat(container.Command, container.Args)
	p.command = strings.Join(argv, " ")
	p.environment, p.known = p.readEnvironment()
	expand := func(text string) string { return p.known.expand(strings.ReplaceAll(text, ownNamespace, p.Namespace)) }
	for i, arg := range argv {
		argv[i] = expand(arg)
	}
	p.script.readCommand(argv)
	for _, file := range p.mountedScripts() {
		p.script.readShell(expand(file.value), 0)
	}
	p.dialed, p.Queries = p.script.dialed(), p.script.queries(p.Namespace)
	p.inScript = slices.Concat(p.dialed, addressesAmong(slices.Concat(p.script.statements...)))
	p.dials = sync.OnceValue(p.readDials)
	return p
}

// Dials lists the addresses in the container's command and variables, but for those of Secrets and of hostAliases.
func (p *Program) Dials() []Dial { return p.dials() }

func (p *Program) readDials() (dials []Dial) {
	add := func(dial Dial) {
		if !p.aliases(dial.Host) {
			dial.Service, dial.OfPod = p.step.Backends().resolve(dial.Host, p.Namespace)
			dials = append(dials, dial)
		}
	}
	for i, address := range p.inScript {
		add(Dial{Address: address, Field: p.CommandField(), InCommand: true, ByClient: i < len(p.dialed)})
	}
	byName := func(a, b setting) int { return cmp.Compare(a.key, b.key) }
	for _, variable := range slices.SortedFunc(slices.Values(p.environment), byName) {
		for _, address := range p.addressesOfVariable(variable) {
			add(Dial{Address: address, Field: variable.field})
		}
	}
	return dials
}

// FileDials lists the addresses in the files of ConfigMaps that the container mounts, but for scripts that Dials has read.
func (p *Program) FileDials() (dials []Dial) {
	scripts := p.mountedScripts()
	for _, file := range p.files("ConfigMap") {
		if slices.Contains(scripts, file) {
			continue
		}
		for _, address := range addressesOfFile(file) {
			if !p.aliases(address.Host) {
				dial := Dial{Address: address, Source: file.source, Field: file.field}
				dial.Service, dial.OfPod = p.step.Backends().resolve(address.Host, p.Namespace)
				dials = append(dials, dial)
			}
		}
	}
	return dials
}

// MissingService gives the namespace in which a host is looked up, if only a Service could have that name and none does.
func (p *Program) MissingService(dial Dial) (namespace string, missing bool) {
	labels := dial.labels()
	switch {
	case dial.Service != nil, dial.IsIP(), len(labels) > 2:
		return "", false
	case len(labels) == 1:
		return p.Namespace, p.Owner.Ref != timeline.NewRef("Pod", dial.Host)
	}
	return labels[1], labels[1] == p.Namespace || dial.IsOfCluster()
}

// aliases reports whether the pod resolves a host by itself.
func (p *Program) aliases(host string) bool {
	return slices.ContainsFunc(p.pod.HostAliases, func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, host) })
}

// Services lists the Services of the chart and its prerequisites whose addresses the container is given, each once.
// It reads Secrets and files too. So each address is spelled from its Service, and holds nothing of the text.
func (p *Program) Services() []Dial { return p.servicesAmong(p.step.Backends()) }

// Addresses reports whether the container is given the address of a Service, which need not be in the manifest.
func (p *Program) Addresses(service manifest.Object) bool {
	return len(p.servicesAmong(p.step.backendsAmong(manifest.Manifest{service}, nil))) > 0
}

func (p *Program) servicesAmong(backends *Backends) (dials []Dial) {
	add := func(service *Service, port int32, source, field string) {
		if slices.ContainsFunc(dials, func(d Dial) bool { return d.Service == service }) || p.aliases(service.Ref.Name()) {
			return
		}
		address := Address{service.Ref.Name(), port}
		if !mayBeSame(service.Namespace, p.Namespace) {
			address.Host += "." + service.Namespace
		}
		dials = append(dials, Dial{Address: address, Service: service, Source: source, Field: field})
	}
	for _, given := range p.settings() {
		for start, word := range namesIn(given.value) {
			if service, _ := backends.resolve(word, p.Namespace); service != nil {
				if port, uses := given.usesAsHost(service, start, start+len(word)); uses {
					add(service, port, given.source, given.field)
				}
			}
		}
	}
	for _, address := range p.dialed {
		if service, _ := backends.resolve(address.Host, p.Namespace); service != nil {
			add(service, 0, commandSource, p.CommandField())
		}
	}
	return dials
}

// mentioned lists every address that a live container is told of. It may never dial them.
func (p *Program) mentioned() []Address {
	found := slices.Clone(p.inScript)
	for _, variable := range p.environment {
		found = append(found, p.addressesOfVariable(variable)...)
	}
	for _, dial := range p.FileDials() {
		found = append(found, dial.Address)
	}
	backends, told := p.step.LiveBackends(), map[*Service]bool{}
	for _, address := range found {
		service, _ := backends.resolve(address.Host, p.Namespace)
		told[service] = true
	}
	for _, dial := range p.servicesAmong(backends) {
		if !told[dial.Service] {
			found = append(found, dial.Address)
		}
	}
	return found
}

// Sets reports whether the container has a variable that is not empty.
func (p *Program) Sets(variable string) bool {
	return slices.ContainsFunc(p.environment, func(given setting) bool { return given.key == variable && given.value != "" })
}

// Retries reports whether the script tries something again and again.
func (p *Program) Retries() bool { return p.script.retries }

var (
	waitWords        = regexp.MustCompile(`(?i)\b(until|while)\b|wait|retry`)
	certificateWords = regexp.MustCompile(`(?i)cert-?gen|gen-?cert|self-?sign|openssl (req|x509)|cfssl|certutil|keytool|` +
		`\btls (cert|ca)\b|subjectAltName`)
	jobWord = regexp.MustCompile(`(?i)\bjobs?\b`)
)

// Waits reports whether the container is named or written to wait.
func (p *Program) Waits() bool {
	return p.script.retries && len(p.dialed) > 0 || waitWords.MatchString(p.Name+" "+p.command)
}

// IsGate reports whether it is an init container that waits.
func (p *Program) IsGate() bool { return p.RunsFirst() && p.Waits() }

// MakesCertificates marks a container that is given a Service's name to put it in a certificate.
func (p *Program) MakesCertificates() bool {
	return certificateWords.MatchString(p.Name + " " + p.Image + " " + p.command)
}

// JobWords lists the words of a command that speaks of Jobs. Any may be the name of one.
func (p *Program) JobWords() []string {
	if !jobWord.MatchString(p.command) {
		return nil
	}
	return distinctNames(p.command)
}
