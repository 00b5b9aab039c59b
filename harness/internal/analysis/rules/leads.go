package rules

import (
	"path"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Following takes a finding about a failed program on to the setting that its log speaks of, if there is one.
func (f Finding) Following(e facts.Step, owner timeline.Ref, events timeline.Timeline) Finding {
	lead := e.Lead(owner, events)
	if lead.Kind == facts.NoLead {
		return f
	}
	places := []result.Location{{Object: owner, Field: lead.Field}}
	if source := (result.Location{Object: lead.Source, Field: "data." + lead.Key}); lead.Kind == facts.FileRejected {
		places = []result.Location{source}
	} else if lead.Source != "" && lead.Key != "" {
		places = append(places, source)
	}
	f.Locations = append(places, f.Locations...)
	switch lead.Kind {
	case facts.FileNotMounted, facts.FileNotInVolume, facts.FolderCovered:
		return f.sayAbsence(e, lead)
	case facts.RootReadOnly, facts.MountReadOnly, facts.NotExecutable, facts.NotPermitted:
		return f.sayDenial(e, lead)
	case facts.PortPrivileged:
		return f.Say("Its log says that it may not listen on port %s, which is below 1024.", lead.Name).
			WithFix("have it listen on a port from 1024 up, and let the Service's targetPort follow. Or give it the capability NET_BIND_SERVICE.")
	case facts.PortTaken:
		if len(lead.Others) == 0 {
			return f.Say("Its log says that port %s is taken. With hostNetwork, it shares the node's ports.", lead.Name).
				WithFix("give it another port, or do without hostNetwork.")
		}
		return f.Say("Its log says that port %s is taken. It shares the pod's ports with %s.", lead.Name, Few(lead.Others)).
			WithFix("give each container of the pod a port of its own.")
	}
	return f.saySetting(e, lead)
}

func (f Finding) sayAbsence(e facts.Step, lead facts.Lead) Finding {
	f = f.Say("Its log says that %s is missing.", lead.Name)
	folder := path.Dir(lead.Name)
	switch {
	case lead.Kind == facts.FileNotInVolume:
		return f.Say("%s is mounted at %s, and has only %s.", e.At(lead.Source), lead.Folder, Few(lead.Others)).
			WithFix("give the key the name that the program asks for, or have the program ask for the key. If the image has that file, mount by subPath, which hides nothing.")
	case lead.Kind == facts.FolderCovered:
		return f.Say("The volume %s is mounted at %s, and hides what the image has there.", lead.Volume, lead.Folder).
			WithFix("put the file into that volume first, as with an init container, or mount the volume elsewhere.")
	case lead.Folder != "":
		return f.Say("The volume %s has that file, from %s, and is mounted at %s.", lead.Volume, e.At(lead.Source), lead.Folder).
			WithFix("make the mountPath and the program's path agree, as by mounting the volume at %s.", folder)
	case lead.Volume != "":
		return f.Say("The volume %s has that file, from %s, and is not mounted in this container.", lead.Volume, e.At(lead.Source)).
			WithFix("mount that volume at %s, under the same condition as the one under which the program needs it.", folder)
	case lead.Source != "":
		return f.Say("%s has that file, and is not mounted in this container.", e.At(lead.Source)).
			WithFix("mount it at %s, under the same condition as the one under which the program needs it.", folder)
	}
	return f.Say("The chart gives the program that path, and nothing is mounted there.").
		WithFix("mount a volume with that file at %s, or correct the path.", folder)
}

func (f Finding) sayDenial(e facts.Step, lead facts.Lead) Finding {
	switch lead.Kind {
	case facts.RootReadOnly:
		return f.Say("Its log says that it cannot write %s. It has readOnlyRootFilesystem, and no volume is mounted there.", lead.Name).
			WithFix("mount an emptyDir at that folder, or turn readOnlyRootFilesystem off.")
	case facts.MountReadOnly:
		return f.Say("Its log says that it cannot write %s. The volume %s is mounted read-only at %s, as a ConfigMap or a Secret always is.",
			lead.Name, lead.Volume, lead.Folder).
			WithFix("mount a writable volume there, and have an init container copy the files into it. Or take readOnly off the mount.")
	case facts.NotExecutable:
		return f.Say("Its log says that it may not use %s, a script from %s.", lead.Name, e.At(lead.Source)).
			WithFix("give the volume %s a defaultMode of 0555.", lead.Volume)
	}
	if lead.Name == "" {
		return f.Say("Its log says that it has no permission. The chart takes root's rights from it, by %s.", path.Ext(lead.Field)[1:]).
			WithFix("run it as the user that the image expects, or use an image that does without root.")
	}
	f = f.Say("Its log says that it has no permission for %s. The chart takes root's rights from it, by %s.", lead.Name, path.Ext(lead.Field)[1:])
	if lead.Volume != "" {
		return f.WithFix("give the pod a securityContext.fsGroup, so that it can use the volume %s, or have an init container change the owner of its files.", lead.Volume)
	}
	return f.WithFix("run it as the user that the image expects, or mount an emptyDir at that folder.")
}

func (f Finding) saySetting(e facts.Step, lead facts.Lead) Finding {
	switch lead.Kind {
	case facts.VariableFromService:
		return f.Say("Its log quotes a tcp:// address. The kubelet gives the pod one in %s, because there is %s.", lead.Name, e.At(lead.Source)).
			WithFix("set enableServiceLinks to false in the pod's spec, or set that variable yourself.")
	case facts.PortFromService:
		return f.Say("Its log says that a port is no number. It may read %s, which the kubelet sets to a tcp:// address because there is %s.", lead.Name, e.At(lead.Source)).
			WithFix("set enableServiceLinks to false in the pod's spec, or set that variable yourself.")
	case facts.VariableEmpty:
		return f.Say("Its log names the variable %s, which the chart leaves empty.", lead.Name).
			WithFix("give the value behind %s, or leave the variable out where it is empty.", lead.Name)
	case facts.VariableUnset:
		if f = f.Say("Its log asks for the variable %s, which the chart does not set.", lead.Name); len(lead.Others) > 0 {
			f = f.Say("It sets %s.", Few(lead.Others))
		}
		return f.WithFix("set %s in the container's env.", lead.Name)
	case facts.VariableRejected:
		return f.Say("Its log rejects what the chart gives it in the variable %s.", lead.Name).WithFix("give %s a value that this image takes.", lead.Name)
	case facts.ArgumentRejected:
		return f.Say("Its log rejects the option %s, which the chart passes to it.", lead.Name).
			WithFix("correct or remove that option, or use an image that takes it.")
	}
	return f.Say("Its log rejects what is in the file %s of %s.", lead.Key, e.At(lead.Source)).WithFix("correct that file as the log says.")
}
