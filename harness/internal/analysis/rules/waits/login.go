package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
)

// explainLogin names settings, and never their values.
func explainLogin(e facts.Step, w facts.Wait, f rules.Finding) rules.Finding {
	fault, traced := w.LoginFault()
	if !traced {
		return f.Say("The peer refuses its login: the user or the password is wrong.").WithFix("give it the user and password that the peer has.")
	}
	own, peers := fault.Own, fault.Peers
	f = pointFirst(f, w.Pod.Subject(), own.Field)
	if fault.IsEmpty {
		f = f.Say("The peer refuses its login. Its %s, %s, is empty.", fault.Part, own)
	} else {
		f = f.Say("The peer refuses its login. Its %s, %s, is not the one that the peer is given.", fault.Part, own)
	}
	if fault.Peer == "" {
		return f.WithFix("set the value behind %s to the %s that the peer has.", own.Name, fault.Part)
	}
	f = f.At(fault.Peer, peers.Field).Say("%s has its %s in %s.", e.At(fault.Peer), fault.Part, peers)
	if fault.DiffersInBlanks {
		return f.Say("The two differ only in white space at an end, such as a line break.").
			WithFix("remove that white space: use trim in the template, or echo -n before base64.")
	}
	return f.WithFix("take both from one value, or from one key of one Secret. A server that has stored its %s keeps the one that it has.", fault.Part)
}
