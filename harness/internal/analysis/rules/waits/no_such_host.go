package waits

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const hostFix = "use the Service's real name, with its namespace if that is another, or create the Service."

var initNoSuchHost = rules.Rule{
	ID: "init-no-such-host", Severity: result.Error, OfPrograms: true,
	Varies:  predictedWarning,
	Cause:   "An init container looks up a host name that does not exist.",
	Engines: waitingEngines,
	Fix:     hostFix,
	Find:    each(blockedInits, explainMissingHost),
	Predict: eachClient(isInit, foreseeMissingHost),
}

var containerNoSuchHost = rules.Rule{
	ID: "container-no-such-host", Severity: result.Error, OfPrograms: true,
	Symptoms: rules.UnreadyContainer,
	Varies:   predictedWarning,
	Cause:    "A container fails or stays unready, and looks up a host name that does not exist.",
	Engines:  waitingEngines,
	Fix:      hostFix,
	Find: each(otherWaits, func(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
		host, _ := w.MissingHost()
		isLocal := host.IsLocalTo(w.Pod.Pod.Namespace)
		// A Service of the chart has a right name: the cause is then the order of work, or its pods.
		_, inChart := e.Rendered(timeline.NewRef("Service", host.Name()))
		// A program that runs on may only have failed to check for updates.
		incidental := !isLocal && !host.IsOfCluster() && w.Container.Running && !w.HasGivenUp()
		if w.ServiceAt(host) != nil || inChart && isLocal || incidental {
			return f, false
		}
		return explainMissingHost(e, w, f)
	}),
	Predict: eachClient(isMain, foreseeMissingHost),
}

func explainMissingHost(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	host, missing := w.MissingHost()
	if !missing {
		return f, false
	}
	f = f.Say("It looks up %s, and there is no such host.", host.Host)
	name := host.Name()
	if service, inChart := e.Rendered(timeline.NewRef("Service", name)); inChart {
		f.Objects = append(f.Objects, service.Ref)
		if !e.Live.Has(service.Ref) {
			return f.Say("The chart has %s, which has not been created.", facts.At(service)).
				WithFix("have %s and its pods created no later than %s.", service.Ref, w.Pod.Subject()), true
		}
		if !host.IsLocalTo(w.Pod.Pod.Namespace) {
			return f.Say("The chart has %s, under another namespace or domain.", facts.At(service)).
				WithFix("if that Service is meant, write %s.{{ .Release.Namespace }}.svc in the place of %s.", name, host.Host), true
		}
	} else if service, near := e.NearMiss("Service", name); near {
		return sayMisspelled(e, f, name, service), true
	}
	// A chart commonly puts the release's name before a Service's.
	for _, service := range e.LiveBackends().Services {
		if strings.HasSuffix(service.Ref.Name(), "-"+name) {
			return sayLonger(e, f, service.Ref), true
		}
	}
	return f, true
}

func sayLonger(e facts.Step, f rules.Finding, service timeline.Ref) rules.Finding {
	f = f.And(service).Say("%s has a longer name.", e.At(service))
	return f.WithFix("if that Service is meant, build the host's name as its template does.")
}

func sayMisspelled(e facts.Step, f rules.Finding, written string, service timeline.Ref) rules.Finding {
	return f.And(service).Say("%s is a few letters off.", e.At(service)).WithFix("write %s in the place of %s.", service.Name(), written)
}

// foreseeMissingHost leaves a host to the user, unless the chart has a Service that seems to be meant.
func foreseeMissingHost(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.Dials() {
		namespace, missing := c.MissingService(d)
		if !missing {
			continue
		}
		f := c.finding(d.Field).Say("%s is given the host %s, and the chart has no such Service.", c.title(), d.Host)
		if service, found := s.Find("Service", "", d.Name()); found {
			return f.And(service.Ref).Say("It has %s, in the namespace %s.", facts.At(service), s.NamespaceOf(service)).
				WithFix("if that Service is meant, build the host's name with the namespace that its template gives it."), true
		}
		if service, near := s.Misspelled("Service", namespace, d.Name()); near {
			return sayMisspelled(s.Step, f, d.Name(), service.Ref), true
		}
		if service, near := s.LongerService(namespace, d.Name()); near {
			return sayLonger(s.Step, f, service.Ref), true
		}
	}
	return foreseeMisspelledInFile(s, c)
}

// foreseeMisspelledInFile takes only a slip of the finger, since a file also holds examples, and names of its own.
func foreseeMisspelledInFile(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.FileDials() {
		namespace, missing := c.MissingService(d)
		if !missing {
			continue
		}
		if service, near := s.Mistyped("Service", namespace, d.Name()); near {
			f := c.finding(d.Field).Say("%s is given the host %s in %s, and the chart has no such Service.", c.title(), d.Host, d.Source)
			return sayMisspelled(s.Step, f, d.Name(), service.Ref), true
		}
	}
	return rules.Finding{}, false
}
