package waits

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const hostFix = "use the Service's real name, with its namespace if that is another, or create the Service."

func initNoSuchHost() rules.Rule {
	return rules.Rule{
		ID: "init-no-such-host", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "An init container looks up a host name that does not exist.",
		Engines: waitingEngines,
		Fix:     hostFix,
		Find:    each(blockedInits, explainMissingHost),
		Predict: eachClient(isInit, foreseeMissingHost),
	}
}

func containerNoSuchHost() rules.Rule {
	return rules.Rule{
		ID: "container-no-such-host", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "A container fails or stays unready, and looks up a host name that does not exist.",
		Engines: waitingEngines,
		Fix:     hostFix,
		Find: each(otherWaits, func(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
			host, missing := w.missingHost(e)
			// A Service of the chart has a right name: the cause is then the order of work, or its pods.
			_, inChart := chartService(e, host)
			_, exists := host.service(e, w.pod)
			// A program that runs on may only have failed to check for updates.
			incidental := !host.isLocal(w.pod) && !strings.Contains(host.host, ".svc") && w.container.Running && !hasGivenUp(w.container)
			if !missing || exists || inChart && host.isLocal(w.pod) || incidental {
				return f, false
			}
			return explainMissingHost(e, w, f)
		}),
		Predict: eachClient(isMain, foreseeMissingHost),
	}
}

func explainMissingHost(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	host, missing := w.missingHost(e)
	if !missing {
		return f, false
	}
	f = f.Say("It looks up %s, and there is no such host.", host.host)
	name := host.labels()[0]
	if service, inChart := chartService(e, host); inChart {
		f.Objects = append(f.Objects, service)
		if !e.Live.Has(service) {
			return f.Say("The chart has %s, which has not been created.", e.At(service)).
				WithFix("have %s and its pods created no later than %s.", service, w.pod.Subject()), true
		}
		if !host.isLocal(w.pod) {
			return f.Say("The chart has %s, under another namespace or domain.", e.At(service)).
				WithFix("if that Service is meant, write %s.{{ .Release.Namespace }}.svc in the place of %s.", name, host.host), true
		}
	} else if service, near := e.NearMiss("Service", name); near {
		f.Objects = append(f.Objects, service)
		return f.Say("%s is a few letters off.", e.At(service)).WithFix("write %s in the place of %s.", service.Name(), name), true
	}
	// A chart commonly puts the release's name before a Service's.
	for _, object := range e.Live {
		if object.Service != nil && strings.HasSuffix(object.Ref.Name(), "-"+name) {
			f.Objects = append(f.Objects, object.Ref)
			return f.Say("%s has a longer name.", e.At(object.Ref)).WithFix("if that Service is meant, build the host's name as its template does."), true
		}
	}
	return f, true
}

func chartService(e facts.Step, host address) (timeline.Ref, bool) {
	object, found := e.Manifest.Find(timeline.NewRef("Service", host.labels()[0]))
	return object.Ref, found
}

// missingHost takes the resolver's word from the log, or else a name from the spec that no Service of the namespace has.
func (w wait) missingHost(e facts.Step) (address, bool) {
	for _, peer := range w.peers() {
		service, exists := peer.service(e, w.pod)
		switch {
		case peer.isIP(), exists && !isHeadless(service.Service):
		case w.symptom.kind == unknownHost && (peer.host == w.symptom.address.host || hasWord(w.symptom.line, peer.host)):
			return peer, true
		case exists, e.ExternalWriters, !peer.isLocal(w.pod), w.symptom.kind == refusedConnection:
		case w.isToldOf(peer.host) && (w.symptom.kind == unknownHost || w.followsScript() || hasWord(w.symptom.line, peer.host)):
			return peer, true
		}
	}
	return address{}, false
}

// isToldOf reports whether the spec gives the container a host, and leaves it to DNS.
func (w wait) isToldOf(host string) bool {
	return slices.ContainsFunc(w.spec.mentioned(), func(a address) bool { return a.host == host }) &&
		!slices.ContainsFunc(w.podSpec.HostAliases, func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, host) })
}

// foreseeMissingHost leaves a host to the user, unless the chart has a Service that seems to be meant.
func foreseeMissingHost(s *facts.Schedule, c client) (rules.Finding, bool) {
	for _, d := range c.dials {
		labels := d.labels()
		if _, exists := c.service(s, d.address); exists || d.isIP() || len(labels) > 2 || len(labels) == 2 && labels[1] != c.namespace && !strings.Contains(d.host, ".svc") {
			continue
		}
		name, namespace := labels[0], append(labels, c.namespace)[1]
		// A headless Service gives each of its pods a name, and a pod has its own.
		if _, ofPod := s.Find("Service", c.namespace, namespace); ofPod && namespace != c.namespace || name == c.Ref.Name() && len(labels) == 1 && c.Ref.Kind() == "Pod" {
			continue
		}
		f := c.finding(d.field).Say("%s is given the host %s, and the chart has no such Service.", c.name(), d.host)
		if service, found := s.Elsewhere("Service", name); found {
			f.Objects = append(f.Objects, service.Ref)
			return f.Say("It has %s, in the namespace %s.", facts.At(service), s.NamespaceOf(service)).
				WithFix("if that Service is meant, build the host's name with the namespace that its template gives it."), true
		}
		if service, near := s.Misspelled("Service", namespace, name); near {
			f.Objects = append(f.Objects, service.Ref)
			return f.Say("%s is a few letters off.", facts.At(service)).WithFix("write %s in the place of %s.", service.Ref.Name(), name), true
		}
	}
	return rules.Finding{}, false
}
