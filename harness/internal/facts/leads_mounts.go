package facts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"k8s.io/utils/ptr"
)

var (
	pathIn       = lazily(`(?:^|[\s"'` + "`" + `‘(\[=])(/[\w.@+-]*\w(?:/[\w.@+-]*\w)*)`)
	saysReadOnly = lazily(`(?i)read-only file ?system|EROFS`)
	saysNoFile   = lazily(`(?i)no such file|ENOENT|FileNotFound|NoSuchFile|not found|(?:not|n't) exist|(?:not|n't) (?:find|open|read)|missing`)
)

// saysLoginOrDatabase is a denial that a server gives, and not the kernel.
var saysLoginOrDatabase = lazily(`(?i)denied (for|to|on)\b|AccessDenied|rpc error|\b40[13]\b|publickey|token`)

// leadToMount takes the last path of the line, since a shell names its script first.
func (p *Program) leadToMount(line string) Lead {
	paths := pathIn().FindAllStringSubmatch(line, -1)
	if len(paths) == 0 && saysNoPermission().MatchString(line) && p.userField() != "" && !saysLoginOrDatabase().MatchString(line) {
		return Lead{Kind: NotPermitted, Field: p.userField()}
	} else if len(paths) == 0 {
		return Lead{}
	}
	name := paths[len(paths)-1][1]
	mount, within := p.mountAbove(name)
	lead := Lead{Name: name, Field: p.Field("volumeMounts"), Folder: mount.MountPath, Volume: mount.Name}
	files := p.filesOf(mount.Name)
	file, isFile := files[within]
	if mount.Name != "" {
		lead.Field, lead.Source, lead.Key = p.Field("volumeMounts["+mount.Name+"]"), file.from, file.entry
	}
	switch isDenied := saysNoPermission().MatchString(line); {
	case saysReadOnly().MatchString(line) && mount.Name != "":
		lead.Kind = MountReadOnly
	case saysReadOnly().MatchString(line) && p.SecurityContext != nil && ptr.Deref(p.SecurityContext.ReadOnlyRootFilesystem, false):
		lead.Kind, lead.Field = RootReadOnly, p.Field("securityContext.readOnlyRootFilesystem")
	case isDenied && isFile && isScript(file):
		lead.Kind, lead.Field = NotExecutable, p.Owner.PodField("volumes["+mount.Name+"]")
	case isDenied && p.userField() != "":
		lead.Kind, lead.Field = NotPermitted, p.userField()
	case isDenied:
	case isFile && saysRejected().MatchString(line) && !isScript(file):
		lead.Kind = FileRejected
	case !isFile && saysNoFile().MatchString(line):
		return p.leadToAbsence(lead, mount, files)
	}
	return lead
}

// leadToAbsence says nothing of a file that only the image would have, unless the chart names it.
func (p *Program) leadToAbsence(lead Lead, mount corev1.VolumeMount, files map[string]setting) Lead {
	for _, volume := range p.pod.Volumes {
		held := p.filesOf(volume.Name)
		if file, holds := held[path.Base(lead.Name)]; holds {
			other, _ := lists.First(p.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name })
			return Lead{Kind: FileNotMounted, Name: lead.Name, Field: p.Field("volumeMounts"), Volume: volume.Name, Folder: other.MountPath, Source: file.from, Key: file.entry}
		}
	}
	isGiven := slices.ContainsFunc(p.settings(), func(s setting) bool { return hasToken(s.value, lead.Name) })
	switch {
	case len(files) > 0:
		lead.Others = slices.Sorted(maps.Keys(files))
		lead.Kind, lead.Source = FileNotInVolume, files[lead.Others[0]].from
	case mount.Name != "":
		lead.Kind = FolderCovered
	case isGiven:
		lead.Kind = FileNotMounted
		holder, _ := lists.First(p.step.Manifest, func(o manifest.Object) bool {
			return (o.Ref.Kind() == "ConfigMap" || o.Ref.Kind() == "Secret") && HasKey(o, path.Base(lead.Name))
		})
		lead.Source, lead.Key = holder.Ref, path.Base(lead.Name)
	}
	return lead
}

// mountAbove gives the innermost mount that a path lies in, and the path within its volume.
func (p *Program) mountAbove(name string) (found corev1.VolumeMount, within string) {
	for _, mount := range p.VolumeMounts {
		folder := path.Join("/", mount.MountPath)
		if rest, isBelow := strings.CutPrefix(name+"/", folder+"/"); isBelow && len(mount.MountPath) > len(found.MountPath) {
			found, within = mount, path.Join(mount.SubPath, rest)
		}
	}
	return found, within
}

// filesOf has those of a volume that the chart's own ConfigMap or Secret fills, by their paths in it.
func (p *Program) filesOf(volume string) map[string]setting {
	v, _ := lists.First(p.pod.Volumes, func(v corev1.Volume) bool { return v.Name == volume })
	files := map[string]setting{}
	add := func(kind, name string, items []corev1.KeyToPath) {
		for _, file := range p.entries(kind, name) {
			item, isListed := lists.First(items, func(item corev1.KeyToPath) bool { return item.Key == file.key })
			if isListed || len(items) == 0 {
				files[cmp.Or(item.Path, file.key)] = file
			}
		}
	}
	if v.ConfigMap != nil {
		add("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Items)
	} else if v.Secret != nil {
		add("Secret", v.Secret.SecretName, v.Secret.Items)
	}
	return files
}

// userField is the path at which the chart takes root's rights from the container. It is empty if it does not.
func (p *Program) userField() string {
	own, pods := ptr.Deref(p.SecurityContext, corev1.SecurityContext{}), ptr.Deref(p.pod.SecurityContext, corev1.PodSecurityContext{})
	switch {
	case ptr.Deref(own.RunAsUser, 0) != 0:
		return p.Field("securityContext.runAsUser")
	case own.RunAsUser == nil && ptr.Deref(pods.RunAsUser, 0) != 0:
		return p.Owner.PodField("securityContext.runAsUser")
	case own.Capabilities != nil && len(own.Capabilities.Drop) > 0:
		return p.Field("securityContext.capabilities")
	}
	return ""
}
