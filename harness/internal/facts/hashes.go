package facts

import (
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

var (
	holdsHash     = lazily(`\b[0-9a-f]{8,}\b`)
	holdsVersion  = lazily(`[-.]([0-9a-f]{6,}([-.]|$)|v?\d+[-.]\d+|[a-z]*\d[a-z0-9]*$)`)
	namesChecksum = lazily(`(?i)checksum|hash|sha\d`)
	namesReloader = lazily(`(?i)reload|inotify|watcher|--watch\b`)
	// bcryptHash is one hash, alone or as a line of an htpasswd file.
	bcryptHash = lazily(`^([^:\s]+:)?\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}\s*$`)
)

// IsNamedByHash reports whether an object's name seems to hold a hash of its content.
func IsNamedByHash(o manifest.Object) bool { return holdsHash().MatchString(o.Ref.Name()) }

// MayBeRenamed reports whether an object's name comes from the revision, or seems to hold a hash, a version or a number.
func MayBeRenamed(o manifest.Object) bool {
	return o.NamedByRevision || holdsVersion().MatchString(o.Ref.Name())
}

// HasOnlyBcryptHashes reports whether each of some paths of a Secret holds one.
func HasOnlyBcryptHashes(secret manifest.Object, paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		value, err := base64.StdEncoding.DecodeString(secret.Fields[path])
		return err != nil || !bcryptHash().Match(value)
	})
}

// HasOnlyCertificates reports whether some paths of a Secret hold a certificate, and nothing but certificates and private keys.
func HasOnlyCertificates(secret manifest.Object, paths []string) (hasCertificate bool) {
	for _, path := range paths {
		value, _ := base64.StdEncoding.DecodeString(secret.Fields[path]) // what does not decode is no PEM
		block, _ := pem.Decode(value)
		if block == nil {
			return false
		}
		hasCertificate = hasCertificate || block.Type == "CERTIFICATE"
	}
	return hasCertificate
}

// HasChecksum holds if a label, an annotation or a variable of the pod template looks like a hash or a revision.
func HasChecksum(workload manifest.Object) bool {
	for path, value := range workload.Fields {
		if !strings.HasPrefix(path, PodTemplate+"metadata.") && !strings.HasSuffix(path, "].value") {
			continue
		}
		lower := strings.ToLower(path)
		if strings.Contains(lower, "checksum") || strings.Contains(lower, "revision") || holdsHash().MatchString(value) {
			return true
		}
	}
	return false
}

// Checksums lists the paths of the pod template's annotations that are named as a hash of some configuration, and hold one.
func Checksums(workload manifest.Object) (paths []string) {
	for path, value := range workload.Fields {
		name, isAnnotation := strings.CutPrefix(path, PodTemplate+"metadata.annotations.")
		if isAnnotation && namesChecksum().MatchString(name) && holdsHash().MatchString(value) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// ReloadsFiles reports whether a container's name, image or arguments say that it looks out for changed files.
func ReloadsFiles(workload manifest.Object) bool {
	return slices.ContainsFunc(workload.Containers(), func(c manifest.Container) bool {
		return namesReloader().MatchString(strings.Join(slices.Concat([]string{c.Name, c.Image}, c.Args), " "))
	})
}

// AsksForRestarts holds if a workload has the annotation of a controller, such as Reloader or Wave,
// that restarts it when its configuration changes.
func AsksForRestarts(workload manifest.Object) bool {
	for path := range workload.Fields {
		_, name, _ := strings.Cut(path, "metadata.annotations.")
		if strings.Contains(name, "reloader") || strings.Contains(name, "update-on-config-change") {
			return true
		}
	}
	return false
}
