package facts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Lead is a setting of the chart's that the log of a failed program speaks of. It holds no value of a variable or of a file.
type Lead struct {
	Kind LeadKind
	// Container is the one that failed, and Field the path in its owner at which it is given the setting.
	Container manifest.Container
	Field     string
	// Name is the path, the variable, the option or the port.
	Name string
	// Source is the ConfigMap or Secret that it comes from, if any, and Key its key there.
	Source timeline.Ref
	Key    string
	// Folder is where the volume in question is mounted, and Volume is its name. Others are names that the chart has in the place of Name.
	Folder, Volume string
	Others         []string
}

// LeadKind is how the log and the setting go together.
type LeadKind int

// The kinds.
const (
	NoLead LeadKind = iota
	// FileNotMounted has the Volume that holds such a file, if one does, and the Folder at which that is mounted instead.
	FileNotMounted
	FileNotInVolume
	FolderCovered
	RootReadOnly
	MountReadOnly
	NotExecutable
	NotPermitted
	FileRejected
	PortPrivileged
	PortTaken
	VariableFromService
	// PortFromService is a guess at VariableFromService, for a log that quotes no value.
	PortFromService
	VariableEmpty
	VariableUnset
	VariableRejected
	ArgumentRejected
)

// Lead follows the latest of some logs of an owner's containers back to the chart. It reads only the weightiest lines, and the last.
func (e Step) Lead(owner timeline.Ref, events timeline.Timeline) Lead {
	logs := Having(events, timeline.Logged)
	rendered, _ := e.Rendered(owner)
	if len(logs) == 0 || e.StandIn {
		return Lead{}
	}
	log := logs[len(logs)-1]
	p, found := lists.First(e.Programs(rendered), func(p *Program) bool { return p.Name == log.Container })
	if !found {
		return Lead{}
	}
	for _, line := range complaintsIn(log.Message) {
		for _, follow := range []func(string) Lead{p.leadToPort, p.leadToMount, p.leadToVariable, p.leadToArgument, p.leadToFile, p.leadToOwnLink} {
			if lead := follow(line); lead.Kind != NoLead {
				lead.Container = p.Container
				return lead
			}
		}
	}
	return Lead{}
}

// complaintsIn lists the latest first. A program that dials in vain names its settings too, and has findings of its own.
func complaintsIn(log string) []string {
	const most = 3
	lines := strings.Split(strings.TrimSpace(log), "\n")
	slices.Reverse(lines)
	found := lists.Filter(lines, func(line string) bool {
		return WeightOf(line) != PlainLine || line == lines[0] && (saysRejected().MatchString(line) || saysNotGiven().MatchString(line))
	})
	return lists.Filter(found[:min(len(found), most)], func(line string) bool {
		kind := kindOfLine(line)
		return kind == NoComplaint || kind == FileMissing
	})
}

var (
	saysRejected = lazily(`(?i)invalid|unknown|unrecogni[sz]ed|illegal|unsupported|unexpected|malformed|\bbad\b|wrong|pars(e|ing)\b|unmarshal|syntax|duplicate|` +
		`not (a |an )?(valid|defined|supported|allowed|recogni[sz]ed|number|integer)|NumberFormat|must be|expected|no longer|removed|deprecated`)
	saysNotGiven     = lazily(`(?i)not (been )?(set|defined|provided|specified|found)|unset|unbound|undefined|missing|required|empty|must be set|KeyError`)
	saysBind         = lazily(`(?i)bind|listen`)
	saysNoPermission = lazily(`(?i)permission denied|EACCES|operation not permitted|EPERM|AccessDenied|not writ(e)?able`)
	saysTaken        = lazily(`(?i)address (already )?in use|EADDRINUSE`)
	portIn           = lazily(`(?:[\d\] ]:|port )(\d{2,5})(?:[^\d:]|: |$)`)
)

func (p *Program) leadToPort(line string) Lead {
	ports := portIn().FindAllStringSubmatch(line, -1)
	if len(ports) == 0 || !saysBind().MatchString(line) && !saysTaken().MatchString(line) {
		return Lead{}
	}
	port := ports[len(ports)-1][1]
	switch {
	case saysTaken().MatchString(line) && p.pod.HostNetwork:
		return Lead{Kind: PortTaken, Name: port, Field: p.Owner.PodField("hostNetwork")}
	case saysTaken().MatchString(line) && len(p.pod.Containers) > 1:
		others := lists.Filter(p.Owner.Containers(), func(c manifest.Container) bool { return c.Name != p.Name && !c.RunsFirst() })
		return Lead{Kind: PortTaken, Name: port, Field: p.Field("ports"), Others: lists.Map(others, func(c manifest.Container) string { return c.Name })}
	case saysNoPermission().MatchString(line) && portNumber(port) < 1024 && !pathIn().MatchString(line):
		return Lead{Kind: PortPrivileged, Name: port, Field: p.Field("securityContext")}
	}
	return Lead{}
}

var (
	variableIn = lazily(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
	// linkValue is the value that the kubelet gives NAME_PORT, for a Service of that name.
	linkValue = lazily(`tcp://\d+\.\d+\.\d+\.\d+:\d+`)
	quotedIn  = lazily("[\"'`‘]([^\"'`‘’\\\\]{2,200})\\\\?[\"'`’]")
)

func (p *Program) leadToVariable(line string) Lead {
	names, isAbsent, isRejected := variableIn().FindAllString(line, -1), saysNotGiven().MatchString(line), saysRejected().MatchString(line)
	if lead := p.serviceLink(names); lead.Kind != NoLead && linkValue().MatchString(line) {
		return lead
	}
	if named, found := lists.First(p.environment, func(v setting) bool { return len(v.key) > 2 && hasToken(line, v.key) }); found {
		// A value from the pod's status, or from an object that the chart lacks, has no source here.
		if named.value == "" && named.source != "" {
			return named.lead(VariableEmpty)
		} else if named.value != "" && isRejected {
			return named.lead(VariableRejected)
		}
		return Lead{}
	}
	if isAbsent && len(names) > 0 && p.knowsEnvironment() {
		all := lists.Map(p.environment, func(v setting) string { return v.key })
		return Lead{Kind: VariableUnset, Name: names[0], Field: p.Field("env"), Others: lists.Filter(all, func(key string) bool { return isAkin(key, names[0]) })}
	}
	quoted := lists.Map(quotedIn().FindAllStringSubmatch(line, -1), func(match []string) string { return match[1] })
	if given := lists.Filter(p.environment, func(v setting) bool { return slices.Contains(quoted, v.value) }); isRejected && len(given) == 1 {
		return given[0].lead(VariableRejected)
	}
	return Lead{}
}

func linkOf(service string) string {
	return strings.ToUpper(strings.ReplaceAll(service, "-", "_")) + "_PORT"
}

// serviceLink prefers the Service whose variable has one of the names.
func (p *Program) serviceLink(names []string) Lead {
	if links := p.pod.EnableServiceLinks; links != nil && !*links {
		return Lead{}
	}
	lead := Lead{Kind: VariableFromService, Field: p.Owner.PodField("enableServiceLinks")}
	for _, service := range p.step.Where(func(o manifest.Object) bool { return o.Ref.Kind() == "Service" }) {
		name := linkOf(service.Ref.Name())
		if _, isSet := p.known[name]; !isSet && (lead.Name == "" || slices.Contains(names, name)) {
			lead.Name, lead.Source = name, service.Ref
		}
	}
	if lead.Name == "" {
		return Lead{}
	}
	return lead
}

var saysPortIsNoNumber = lazily(`(?i)port.*(\bNaN\b|not an? (number|integer)|invalid (literal|syntax|digit))|invalid port`)

// leadToOwnLink is for a program that takes its port from NAME_PORT, beside a Service that is called as it is.
func (p *Program) leadToOwnLink(line string) Lead {
	if !saysPortIsNoNumber().MatchString(line) {
		return Lead{}
	}
	lead := p.serviceLink([]string{linkOf(p.Owner.Ref.Name()), linkOf(p.Name)})
	if name := lead.Source.Name(); lead.Kind == NoLead || name != p.Owner.Ref.Name() && name != p.Name {
		return Lead{}
	}
	lead.Kind = PortFromService
	return lead
}

// knowsEnvironment is false if the container imports variables from an object that the chart does not render.
func (p *Program) knowsEnvironment() bool {
	for _, from := range p.EnvFrom {
		if len(p.importedFrom(from)) == 0 {
			return false
		}
	}
	return true
}

// isAkin holds for two names that differ in a few letters, or in their first word.
func isAkin(one, other string) bool {
	_, edits := suggest.Nearest(one, []string{other})
	_, tail, _ := strings.Cut(one, "_")
	return edits <= 2 || strings.HasSuffix(one, "_"+other) || tail != "" && strings.HasSuffix(other, "_"+tail)
}

func (s setting) lead(kind LeadKind) Lead {
	return Lead{Kind: kind, Name: s.key, Field: s.field, Source: s.from, Key: s.entry}
}

// hasToken reports whether a text stands in a line, and is no part of a longer name there.
func hasToken(line, text string) bool {
	return strings.Contains(line, text) && regexp.MustCompile(`(^|[^\w-])`+regexp.QuoteMeta(text)+`($|[^\w-])`).MatchString(line)
}

// Go's flag package prints one hyphen, however many were written.
var optionIn = lazily(`(?:^|[\s"'(=:])--?([A-Za-z][\w.-]*\w)`)

func (p *Program) leadToArgument(line string) Lead {
	if !saysRejected().MatchString(line) {
		return Lead{}
	}
	for _, match := range optionIn().FindAllStringSubmatch(line, -1) {
		for _, option := range []string{"--" + match[1], "-" + match[1]} {
			if hasToken(strings.Join(p.Args, " "), option) {
				return Lead{Kind: ArgumentRejected, Name: option, Field: p.Field("args")}
			} else if hasToken(p.command, option) {
				return Lead{Kind: ArgumentRejected, Name: option, Field: p.Field("command")}
			}
		}
	}
	return Lead{}
}

// leadToFile looks for the one mounted file that holds what the line quotes.
func (p *Program) leadToFile(line string) Lead {
	if !saysRejected().MatchString(line) {
		return Lead{}
	}
	for _, match := range quotedIn().FindAllStringSubmatch(line, -1) {
		holders := lists.Filter(slices.Concat(p.files("ConfigMap"), p.files("Secret")), func(file setting) bool {
			return !isScript(file) && hasToken(file.value, match[1])
		})
		if len(holders) == 1 {
			return holders[0].lead(FileRejected)
		}
	}
	return Lead{}
}
