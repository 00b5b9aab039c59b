package checkout

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
)

// Data is what a ConfigMap or a Secret will hold in the cluster, as far as the repository tells.
type Data struct {
	Kind, Namespace, Name string
	// Values has Placeholder for each value that is not known.
	Values map[string]string
	// Open marks a Secret that may have more keys than these.
	Open bool
}

// Makes gives the kind and the name of the ConfigMap or Secret that an object is, or has an operator make. Both are empty for any other.
func (o Object) Makes() (kind, name string) {
	switch {
	case o.Is("", "ConfigMap"), o.Is("", "Secret"):
		return o.GetKind(), o.GetName()
	case o.Is("bitnami.com", "SealedSecret"):
		return "Secret", o.GetName()
	case o.Is("external-secrets.io", "ExternalSecret"):
		return "Secret", cmp.Or(o.Text("spec", "target", "name"), o.GetName())
	case o.Is("cert-manager.io", "Certificate"):
		return "Secret", o.Text("spec", "secretName")
	}
	return "", ""
}

// Data reads an object for which Makes gives a kind.
func (o Object) Data() (Data, error) {
	var body struct {
		Data, StringData map[string]string
		Spec             struct {
			EncryptedData map[string]string
			Template      struct{ Data map[string]string }
			Data          []struct{ SecretKey string }
			DataFrom      []struct{}
			Target        struct {
				Template struct {
					MergePolicy  string
					Data         map[string]string
					TemplateFrom []struct{}
				}
			}
		}
	}
	data := Data{Namespace: o.GetNamespace(), Values: map[string]string{}}
	data.Kind, data.Name = o.Makes()
	if err := Decode(o.Object, &body); err != nil {
		return data, fmt.Errorf("%s: %w", o, err)
	}
	var unknown []string
	switch template := body.Spec.Target.Template; o.GetKind() {
	case "ConfigMap":
		maps.Copy(data.Values, body.Data)
	case "Secret":
		for key, value := range body.Data {
			decoded, err := base64.StdEncoding.DecodeString(value)
			if err != nil {
				return data, fmt.Errorf("%s: data.%s is not base64", o, key)
			}
			data.Values[key] = string(decoded)
		}
		maps.Copy(data.Values, body.StringData)
	case "SealedSecret":
		unknown = slices.AppendSeq(slices.Collect(maps.Keys(body.Spec.EncryptedData)), maps.Keys(body.Spec.Template.Data))
	case "Certificate":
		unknown = []string{"ca.crt", "tls.crt", "tls.key"}
	case "ExternalSecret":
		unknown, data.Open = slices.Collect(maps.Keys(template.Data)), len(template.TemplateFrom) > 0
		if len(unknown) == 0 || template.MergePolicy == "Merge" {
			data.Open = data.Open || len(body.Spec.DataFrom) > 0
			for _, item := range body.Spec.Data {
				unknown = append(unknown, item.SecretKey)
			}
		}
	}
	for _, key := range unknown {
		data.Values[key] = Placeholder
	}
	return data, nil
}
