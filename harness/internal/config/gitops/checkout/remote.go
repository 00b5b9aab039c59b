package checkout

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/chart/source"
)

// remote matches what kustomize would download or clone.
var remote = regexp.MustCompile(`(?i)^(git::|gh:|[a-z+]+://|[a-z][a-z0-9-]*@|github\.com[:/])`)

var (
	// baseKeys list objects, which a build can do without. fileKeys name the other files that kustomize and its built-in plugins load.
	baseKeys = []string{"resources", "bases", "components"}
	fileKeys = []string{
		"path", "paths", "files", "envs", "env", "crds", "configurations", "generators", "transformers", "validators", "patches",
		"patchesstrategicmerge", "targetfilepath",
	}
)

// withoutRemotes keeps kustomize off the network. It leaves remote bases out of a kustomization file, and refuses any other remote file.
func (f *buildFS) withoutRemotes(file string, data []byte, isKustomization bool) ([]byte, error) {
	if !isKustomization && !bytes.Contains(data, []byte("builtin")) {
		return data, nil
	}
	w := f.workspace
	documents, err := split(data)
	if err != nil && isKustomization {
		_, _, err = w.Read(file)
		return nil, err
	}
	for _, document := range documents {
		tree, _ := document.(map[string]any)
		if !isKustomization && tree["apiVersion"] != "builtin" {
			continue
		}
		f.ownSchema = f.ownSchema || tree["openapi"] != nil
		if w.Fetch {
			continue
		}
		if address := remoteFile(tree); address != "" {
			return nil, fmt.Errorf("%s needs the remote file %s: allow it with --gitops-fetch", w.Show(file), source.WithoutPassword(address))
		}
		if isKustomization && w.dropRemoteBases(file, tree) {
			return yaml.Marshal(tree)
		}
	}
	return data, nil
}

func (w *Workspace) dropRemoteBases(file string, kustomization map[string]any) (dropped bool) {
	for key, value := range kustomization {
		// Kustomize takes its keys in any case.
		if entries, isList := value.([]any); isList && slices.Contains(baseKeys, strings.ToLower(key)) {
			kustomization[key] = slices.DeleteFunc(entries, func(entry any) bool {
				address, _ := entry.(string)
				if !remote.MatchString(address) {
					return false
				}
				w.Note("Warning: %s: the remote base %s is left out, with any release in it. --gitops-fetch fetches it.", w.Show(file), source.WithoutPassword(address))
				dropped = true
				return true
			})
		}
	}
	if dropped {
		kustomization["buildMetadata"] = []string{"originAnnotations"} // or else kustomize may refuse it as empty
	}
	return dropped
}

func remoteFile(tree any) (address string) {
	Strings(tree, func(key, text string) {
		if !slices.Contains(fileKeys, strings.ToLower(key)) {
			return
		}
		name, after, _ := strings.Cut(text, "=") // a generator's file may be key=path
		switch inline, _ := split([]byte(text)); {
		case remote.MatchString(name):
			address = text
		case remote.MatchString(after) && strings.EqualFold(key, "files"):
			address = after
		case strings.Contains(text, "builtin"): // a plugin's config, written in place
			for _, document := range inline {
				if config, isMap := document.(map[string]any); isMap && address == "" {
					address = remoteFile(config)
				}
			}
		}
	})
	return address
}
