package facts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"
)

// LoginPart is half of a login. It is worded to stand in a sentence.
type LoginPart string

// The parts.
const (
	Password LoginPart = "password"
	User     LoginPart = "user"
)

// LoginSetting is where a container is given a part of a login.
type LoginSetting struct {
	// Name is a variable or a flag, and Field its path. From is the key that it is read from, if any.
	Name, Field, From string

	value string
	// known is false for one that is read from an object which the chart lacks.
	known bool
}

func (s LoginSetting) String() string {
	if s.From == "" {
		return s.Name
	}
	return s.Name + " from " + s.From
}

// LoginFault is the setting that explains a refused login.
type LoginFault struct {
	Part LoginPart
	Own  LoginSetting
	// Peers is the server's side. Peer is empty if the chart does not show that.
	Peer  timeline.Ref
	Peers LoginSetting

	IsEmpty, DiffersInBlanks bool
}

var (
	namesPassword = lazily(`(?i)(pass(word|wd)?|_pwd|cli_auth)$`)
	namesUser     = lazily(`(?i)user(_?name)?$`)
	// namesSwitch is a setting about a password, such as ALLOW_EMPTY_PASSWORD.
	namesSwitch = lazily(`(?i)(^|[_-])(allow|use|skip|random|enable|disable|bypass)([_-]|$)`)
	flagOrValue = lazily(`^(--[\w-]+)(=(.*))?$`)
	loginInURL  = lazily(`://([^\s:/@]*):([^\s/@]*)@`)
)

func (part LoginPart) isNamedBy(name string) bool {
	pattern := namesPassword
	if part == User {
		pattern = namesUser
	}
	return pattern().MatchString(name) && !namesSwitch().MatchString(name)
}

// loginSettings lists those in the container's variables, in the URLs among them, and in its flags.
func (p *Program) loginSettings(part LoginPart) (found []LoginSetting) {
	values := variables{}
	for _, variable := range p.environment {
		if variable.source != "" {
			values[variable.key] = variable.value
		}
	}
	add := func(setting LoginSetting, text string) {
		setting.value = text
		if setting.From == "" {
			setting.value = values.expand(text)
			setting.known = setting.known && !strings.Contains(setting.value, "$")
		}
		found = append(found, setting)
	}
	for _, variable := range p.environment {
		setting := LoginSetting{Name: variable.key, Field: variable.field, known: variable.source != ""}
		if !strings.HasPrefix(variable.source, variableSource) {
			setting.From = variable.source
		}
		if login := loginInURL().FindStringSubmatch(variable.value); login != nil {
			setting.known = setting.known && !strings.Contains(login[0], "%")
			add(setting, map[LoginPart]string{User: login[1], Password: login[2]}[part])
		} else if part.isNamedBy(variable.key) {
			add(setting, variable.value)
		}
	}
	words := slices.Concat(p.Command, p.Args)
	for i, word := range words {
		flag := flagOrValue().FindStringSubmatch(word)
		if flag == nil || !part.isNamedBy(flag[1]) {
			continue
		}
		setting := LoginSetting{Name: flag[1], Field: p.CommandField(), known: true}
		if flag[2] != "" {
			add(setting, flag[3])
		} else if i+1 < len(words) && !strings.HasPrefix(words[i+1], "--") {
			add(setting, words[i+1])
		}
	}
	return found
}

// LoginFault compares what the container is given with what the servers that it is told of are given.
// With several settings for one part, it takes those that are named after the kind of server that refuses, and gives up if that leaves more than one.
func (w Wait) LoginFault() (LoginFault, bool) {
	servers := w.servers()
	for _, part := range []LoginPart{Password, User} {
		own := w.Program.loginSettings(part)
		if len(own) > 1 {
			own = lists.Filter(own, w.isAboutComplaint)
		}
		if len(own) != 1 || !own[0].known {
			return LoginFault{}, false
		}
		if fault, found := compareLogins(LoginFault{Part: part, Own: own[0], IsEmpty: own[0].value == ""}, servers); found {
			return fault, true
		}
	}
	return LoginFault{}, false
}

// serverWords pair how a server refuses a login with how settings for that server are named.
var serverWords = []struct{ refusal, setting func() *regexp.Regexp }{
	{lazily(`WRONGPASS|NOAUTH`), lazily(`(?i)redis|valkey|cache`)},
	{lazily(`ACCESS_REFUSED`), lazily(`(?i)rabbit|amqp|broker`)},
	{lazily(`(?i)password authentication failed|no password supplied|access denied for user`), lazily(`(?i)^pg|postgres|mysql|maria|database|(^|[_-])db`)},
}

func (w Wait) isAboutComplaint(setting LoginSetting) bool {
	for _, words := range serverWords {
		if words.refusal().MatchString(w.Complaint.Line) {
			return words.setting().MatchString(setting.Name)
		}
	}
	return false
}

// servers lists the programs behind the Service that the log names, or else behind all that the container is told of.
func (w Wait) servers() (programs []*Program) {
	addresses := w.mentioned
	if w.ServiceAt(w.Complaint.Address) != nil {
		addresses = []Address{w.Complaint.Address}
	}
	for _, address := range addresses {
		service := w.ServiceAt(address)
		if service == nil || slices.Contains(service.Owners, w.Pod.Subject()) {
			continue
		}
		for _, workload := range service.Workloads() {
			programs = append(programs, w.step.Programs(workload)...)
		}
	}
	return lists.Unique(programs)
}

// compareLogins holds a setting that is not empty against one server only, and only if that is nowhere given the same text.
func compareLogins(fault LoginFault, servers []*Program) (LoginFault, bool) {
	var peers []timeline.Ref
	mayAgree, own := false, fault.Own.value
	for _, server := range servers {
		settings := server.loginSettings(fault.Part)
		for _, setting := range settings {
			isTrimmed := setting.value != own && strings.TrimSpace(setting.value) == strings.TrimSpace(own)
			mayAgree = mayAgree || !setting.known || setting.value == own
			if setting.value != "" && (fault.Peer == "" || isTrimmed || isForRoot(fault.Peers) && !fault.DiffersInBlanks) {
				fault.Peer, fault.Peers, fault.DiffersInBlanks = server.Owner.Ref, setting, isTrimmed
			}
		}
		if len(settings) > 0 {
			peers = append(peers, server.Owner.Ref)
		}
		holdsOwn := func(given setting) bool { return strings.Contains(given.value, own) }
		mayAgree = mayAgree || !fault.DiffersInBlanks && slices.ContainsFunc(slices.Concat(server.files("ConfigMap"), server.files("Secret")), holdsOwn)
	}
	if len(lists.Unique(peers)) != 1 {
		fault.Peer = ""
	}
	if fault.IsEmpty {
		// Many a server has a default user.
		return fault, fault.Part == Password || fault.Peer != ""
	}
	return fault, fault.Peer != "" && !mayAgree
}

func isForRoot(setting LoginSetting) bool {
	return strings.Contains(strings.ToLower(setting.Name), "root")
}
