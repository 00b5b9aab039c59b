package facts

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"
)

// setting is a text that a container is given.
type setting struct {
	// source says where it is written, and field is the path at which the container is given it.
	source, field string
	// key is the name of the variable or the file. It is empty for the command.
	key, value string
	// from is the ConfigMap or Secret that holds it, if one does, and entry its key there.
	from  timeline.Ref
	entry string
	// secret marks a value that must reach no finding, whole or in part.
	secret bool
}

// entries lists the data of a ConfigMap or Secret that the pod names: the keys given, or else all.
func (p *Program) entries(kind, name string, keys ...string) (entries []setting) {
	object, found := p.step.Find(kind, p.Namespace, name)
	if !found {
		object, _ = p.step.Unrendered.Find(timeline.NewRef(kind, name))
	}
	if len(keys) == 0 {
		keys = slices.Sorted(maps.Keys(object.Fields.Under("data.")))
	}
	for _, key := range keys {
		value, has := object.Fields["data."+key]
		if !has {
			continue
		}
		if kind == "Secret" {
			decoded, _ := base64.StdEncoding.DecodeString(value) // the API server refuses one that does not decode
			value = string(decoded)
		}
		source := fmt.Sprintf("the key %s of %s", key, object.Ref)
		entries = append(entries, setting{source: source, field: p.Path, key: key, value: value, from: object.Ref, entry: key, secret: kind == "Secret"})
	}
	return entries
}

// readEnvironment gives the variables that the container would have: those of env, and then those of envFrom that env leaves alone.
func (p *Program) readEnvironment() (settings []setting, known variables) {
	known = variables{}
	final := map[string]setting{}
	set := func(variable setting) {
		final[variable.key], known[variable.key] = variable, variable.value
		if variable.secret {
			delete(known, variable.key)
		}
	}
	var imported, declared []string
	for _, from := range p.EnvFrom {
		for _, variable := range p.importedFrom(from) {
			variable.key = from.Prefix + variable.key
			imported = append(imported, variable.key)
			set(variable)
		}
	}
	for _, written := range p.Env {
		variable := p.valueOf(written, known)
		variable.key, variable.field = written.Name, p.Field("env["+written.Name+"]")
		declared = append(declared, variable.key)
		set(variable)
	}
	for _, name := range slices.Concat(declared, imported) {
		if variable, unlisted := final[name]; unlisted {
			settings = append(settings, variable)
			delete(final, name)
		}
	}
	return settings, known
}

func (p *Program) importedFrom(from corev1.EnvFromSource) []setting {
	switch {
	case from.ConfigMapRef != nil:
		return p.entries("ConfigMap", from.ConfigMapRef.Name)
	case from.SecretRef != nil:
		return p.entries("Secret", from.SecretRef.Name)
	}
	return nil
}

// valueOf has no value if that is not known.
func (p *Program) valueOf(variable corev1.EnvVar, earlier variables) setting {
	var entries []setting
	switch from := variable.ValueFrom; {
	case from == nil:
		// An entrypoint commonly expands what the kubelet does not.
		return setting{source: variableSource + variable.Name, value: earlier.expand(variable.Value)}
	case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
		return setting{source: variableSource + variable.Name, value: p.Namespace}
	case from.ConfigMapKeyRef != nil:
		entries = p.entries("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key)
	case from.SecretKeyRef != nil:
		entries = p.entries("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Key)
	}
	return cmp.Or(entries...)
}

// files lists the entries of the mounted objects of a kind: those of the keys given, or else all.
func (p *Program) files(kind string, keys ...string) (files []setting) {
	read := map[timeline.Ref]bool{}
	for _, mount := range p.VolumeMounts {
		volume := p.Owner.PodField("volumes[" + mount.Name + "]")
		for _, r := range p.Owner.References() {
			if r.Ref.Kind() == kind && strings.HasPrefix(r.Field, volume) && !read[r.Ref] {
				files, read[r.Ref] = append(files, p.entries(kind, r.Ref.Name(), keys...)...), true
			}
		}
	}
	return files
}

// mountedScripts lists the scripts of ConfigMaps that the command names.
func (p *Program) mountedScripts() []setting {
	names := distinctNames(p.command)
	if len(names) == 0 {
		return nil
	}
	return lists.Filter(p.files("ConfigMap", names...), isScript)
}

func isScript(file setting) bool {
	return strings.HasSuffix(file.key, ".sh") || strings.HasPrefix(file.value, "#!")
}

// settings lists all that the container is given: its command as written, its variables, and the files that it mounts.
func (p *Program) settings() []setting {
	command := setting{source: commandSource, field: p.CommandField(), value: p.command}
	return slices.Concat([]setting{command}, p.environment, p.files("ConfigMap"), p.files("Secret"))
}

const (
	commandSource  = "its command"
	variableSource = "its variable "
)

var (
	hostVariable = regexp.MustCompile(`(?i)^(.*?)(?:HOST|HOSTNAME|ADDR|ADDRESS|SERVER|SERVICE|ENDPOINT)$`)
	hostSetting  = regexp.MustCompile(`(?i)host(?:name)?["']?\s*[:= ]\s*["']?` + hostPattern + `["',]*(?:\s|$)`)
)

// addressesOfVariable lists the URLs and the hosts with ports in a variable, or the host that its name announces.
func (p *Program) addressesOfVariable(variable setting) []Address {
	if variable.secret {
		return nil
	}
	found := addressesAmong(splitWords(variable.value))
	if address, ok := matchAddress(variable.value, bareHost); ok {
		if name := hostVariable.FindStringSubmatch(variable.key); name != nil {
			found = append(found, Address{address.Host, portNumber(p.known[name[1]+"PORT"])})
		}
	}
	return found
}

func addressesOfFile(file setting) []Address {
	found := addressesAmong(splitWords(file.value))
	for _, line := range hostSetting.FindAllString(file.value, -1) {
		address, _ := matchAddress(line, hostSetting)
		found = append(found, address)
	}
	return found
}

var (
	// beforeHost ends a text after which a host stands, and hostKey is the name of a setting that holds one.
	beforeHost = regexp.MustCompile(`(?i)(//|@|\s-h\s*|(host|hostname|server|addr|address|endpoint)s?["']?\s*[=: ]\s*|` +
		`\b(nslookup|dig|ping|getent hosts)\s+)["']?$`)
	hostKey   = regexp.MustCompile(`(?i)host|server|addr|endpoint|ur[il]|broker|seeds|nodes`)
	portAfter = regexp.MustCompile(`^["']?([: ])["']?(\d+|\$)`)
	// A URL's user stands before an @, with or without a password.
	userAfter = regexp.MustCompile(`^(:[^\s/@]*)?@`)
)

// usesAsHost says whether the name of a Service stands as an address between two offsets of the value, and with which of its ports.
// A name such as db is also a user, a folder and a command.
func (s setting) usesAsHost(service *Service, start, end int) (port int32, uses bool) {
	const context = 256
	before, host, after := s.value[max(0, start-context):start], s.value[start:end], s.value[end:min(len(s.value), end+context)]
	isPath := strings.HasSuffix(before, "/") && !strings.HasSuffix(before, "//")
	if isPath || userAfter.MatchString(after) || strings.HasPrefix(after, "://") {
		return 0, false
	}
	if match := portAfter.FindStringSubmatch(after); match != nil {
		number := portNumber(match[2])
		if _, has := service.Port(number); has && number != 0 {
			return number, true
		}
		uses = match[1] == ":"
	}
	return 0, uses || strings.Contains(host, ".svc") || beforeHost.MatchString(before) || start == 0 && hostKey.MatchString(s.key)
}
