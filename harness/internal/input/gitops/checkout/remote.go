package checkout

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/offline"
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

// withoutRemotes keeps kustomize from what it may not fetch. It leaves such a base out, and refuses any other such file.
func (f *buildFS) withoutRemotes(file string, data []byte, isKustomization bool) ([]byte, error) {
	if !isKustomization && !bytes.Contains(data, []byte("builtin")) {
		return data, nil
	}
	documents, _ := split(data) // a kustomization file has been checked, and another need not be YAML
	for _, document := range documents {
		tree, _ := document.(map[string]any)
		if !isKustomization && tree["apiVersion"] != "builtin" {
			continue
		}
		f.ownSchema = f.ownSchema || tree["openapi"] != nil
		for _, address := range remoteFiles(tree) {
			if err := f.workspace.mayFetch(address); err != nil {
				return nil, fmt.Errorf("%s needs the remote file %s: %w", f.workspace.Show(file), source.WithoutPassword(address), err)
			}
		}
		if !isKustomization {
			continue
		}
		if changed, err := f.replaceRemoteBases(file, tree); err != nil {
			return nil, fmt.Errorf("%s: %w", f.workspace.Show(file), err)
		} else if changed {
			tree["buildMetadata"] = []string{"originAnnotations"} // or else kustomize may refuse it as empty
			return yaml.Marshal(tree)
		}
	}
	return data, nil
}

var localURL = regexp.MustCompile(`(?i)^(git::)?file:`)

func (w *Workspace) mayFetch(address string) error {
	switch {
	case localURL.MatchString(address):
		return &gitrepo.OutsideError{Subject: address}
	case w.Fetch == nil:
		return errors.New("allow it with --gitops-fetch")
	case w.Fetch.Offline:
		return offline.Check(strings.TrimPrefix(address, "git::"))
	}
	return nil
}

func (f *buildFS) replaceRemoteBases(file string, kustomization map[string]any) (changed bool, err error) {
	for _, key := range slices.Sorted(maps.Keys(kustomization)) {
		// Kustomize takes its keys in any case.
		entries, isList := kustomization[key].([]any)
		if !isList || !slices.Contains(baseKeys, strings.ToLower(key)) {
			continue
		}
		kept := []any{}
		for _, entry := range entries {
			if address, _ := entry.(string); remote.MatchString(address) {
				if entry, err = f.remoteBase(file, address); err != nil {
					return false, err
				}
				changed = true
			}
			if entry != "" {
				kept = append(kept, entry)
			}
		}
		kustomization[key] = kept
	}
	return changed, nil
}

// download is a remote file, and the kustomization file that names it.
type download struct {
	data    []byte
	namedIn string
}

var plainFile = regexp.MustCompile(`(?i)^https?://[^?]*\.(ya?ml|json)(\?|$)`)

// remoteBase gives what kustomize is to read in the place of an address. It is empty for a base that is left out.
func (f *buildFS) remoteBase(file, address string) (string, error) {
	w, shown := f.workspace, source.WithoutPassword(address)
	switch err := w.mayFetch(address); {
	case LeadsOut(err):
		return "", err
	case err != nil:
		holder := FileObject(w.Origin(file), f.trail)
		w.Omit(holder, "remote base", "%s names %s, which is left out with any release in it: %v", w.Show(file), shown, err)
		return "", nil
	case !plainFile.MatchString(address):
		return address, nil
	}
	// Kustomize would follow any redirect, and resolve aliases with no limit.
	data, err := w.Fetch.Loader.Get(address)
	if err == nil {
		err = yamlfile.CheckAliases(shown, data)
	}
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf(".remote-%d.yaml", len(f.downloads))
	f.downloads[filepath.Join(filepath.Dir(file), name)] = download{data, w.Origin(file)}
	return name, nil
}

func remoteFiles(tree any) (addresses []string) {
	Strings(tree, func(key, text string) {
		if !slices.Contains(fileKeys, strings.ToLower(key)) {
			return
		}
		name, after, _ := strings.Cut(text, "=") // a generator's file may be key=path
		switch {
		case remote.MatchString(name):
			addresses = append(addresses, text)
		case remote.MatchString(after) && strings.EqualFold(key, "files"):
			addresses = append(addresses, after)
		case strings.Contains(text, "builtin"): // a plugin's config, written in place
			inline, _ := split([]byte(text))
			for _, document := range inline {
				if config, isMap := document.(map[string]any); isMap {
					addresses = append(addresses, remoteFiles(config)...)
				}
			}
		}
	})
	slices.Sort(addresses)
	return addresses
}
