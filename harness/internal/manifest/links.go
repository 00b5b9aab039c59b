package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Link is a place at which an object names another that no pod waits for. Those are References.
type Link struct {
	// Namespace is empty for that of the object itself.
	Kind, Namespace, Name string
	// Field is the path of the name.
	Field string
	// Port is the number or the name of a Service's port, and PortField its path. Both are empty if the link has none.
	Port, PortField string
	// Foreign marks one whose target the user or a controller commonly supplies, under any name.
	Foreign bool
}

// Links lists those of the object. Callers share them, and must not change them.
func (o Object) Links() []Link { return Once(o, links) }

func links(o Object) (all []Link) {
	if o.Body == nil {
		return nil
	}
	sites := linkSites[o.Body.GroupVersionKind().GroupKind().String()]
	if o.PodSpec() != nil {
		sites = slices.Concat(sites, podSites(o))
	}
	for _, site := range sites {
		eachMapping(o.Body.Object, strings.Split(site.path, "."), "", func(fields map[string]any, path string) {
			if link := site.read(fields, path); link.Kind != "" && link.Name != "" {
				all = append(all, link)
			}
		})
	}
	return all
}

func (site linkSite) read(fields map[string]any, path string) Link {
	key := cmp.Or(site.key, "name")
	link := Link{Kind: site.kind, Field: strings.TrimPrefix(path+"."+key, ".")}
	if fields[key] != nil {
		link.Name = fmt.Sprint(fields[key])
	}
	if site.key == "" {
		link.Kind, link.Namespace = cmp.Or(textAt(fields, "kind"), site.kind), textAt(fields, "namespace")
	}
	if site.split != nil {
		link.Namespace, link.Name = site.split(link.Name)
	}
	if site.defaultPort != "" {
		link.Port, link.PortField = site.defaultPort, link.Field
	}
	for _, field := range site.ports {
		if port := textAt(fields, field); port != "" {
			link.Port, link.PortField = port, path+"."+field
		}
	}
	link.Foreign = site.foreign
	return link
}

// eachMapping calls back for each mapping that the steps lead to, with its path in Fields.
func eachMapping(value any, steps []string, path string, see func(fields map[string]any, path string)) {
	fields, isMapping := value.(map[string]any)
	switch {
	case len(steps) == 0, steps[0] == "":
		if isMapping {
			see(fields, strings.TrimPrefix(path, "."))
		}
	case steps[0] == "*":
		items, _ := value.([]any)
		for i, item := range items {
			entry, _ := item.(map[string]any)
			eachMapping(item, steps[1:], path+"["+EntryName(entry, i)+"]", see)
		}
	default:
		eachMapping(fields[steps[0]], steps[1:], path+"."+steps[0], see)
	}
}

func textAt(fields map[string]any, path string) string {
	steps := strings.Split(path, ".")
	if value := nested(fields, steps[:len(steps)-1]...)[steps[len(steps)-1]]; value != nil {
		return fmt.Sprint(value)
	}
	return ""
}
