package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

// Cluster is what a cluster generator knows of a cluster. Its server is only ever text in a template.
type Cluster struct {
	Name        string            `json:"name"`
	Server      string            `json:"server"`
	Project     string            `json:"project"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// ReadCluster takes a file with Cluster's keys, or the Secret by which Argo CD knows a cluster.
func ReadCluster(w *checkout.Workspace, file string) (*Cluster, error) {
	objects, _, err := w.Read(file)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		var cluster Cluster
		text, _ := w.Text(file) // it has just been read
		return &cluster, yaml.UnmarshalStrict(text, &cluster)
	}
	if len(objects) > 1 || !objects[0].Is("", "Secret") {
		return nil, errors.New("it must hold one cluster: its Secret, or its name, labels and annotations")
	}
	data, err := objects[0].Data()
	return &Cluster{
		Name: data.Values["name"], Server: data.Values["server"], Project: data.Values["project"],
		Labels: objects[0].GetLabels(), Annotations: objects[0].GetAnnotations(),
	}, err
}

// clusterHint goes after an error about a parameter, if it is one of a cluster's.
func (r *resolver) clusterHint(parameter string) string {
	if !strings.Contains(parameter, "metadata.") {
		return ""
	}
	return ": give the cluster that label or annotation in the file of --gitops-cluster"
}

type clusterGenerator struct {
	Selector metav1.LabelSelector
	Values   map[string]string
	FlatList bool
}

// clusters finds the described cluster, or else the one that Argo CD itself runs in, which has no labels.
func (s *applicationSet) clusters(generator clusterGenerator) (all []parameters, err error) {
	selector, err := metav1.LabelSelectorAsSelector(&generator.Selector)
	if err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	cluster := *cmp.Or(s.Cluster, &Cluster{})
	own := labels.Set{"argocd.argoproj.io/secret-type": "cluster"}
	maps.Copy(own, cluster.Labels)
	if s.Cluster == nil && !selector.Empty() || !selector.Matches(own) {
		s.unmatched = cmp.Or(s.unmatched, selector.String())
	} else {
		name := cmp.Or(cluster.Name, "in-cluster")
		found := s.style.shape(parameters{
			"name": name, "nameNormalized": normalize(name), "server": cmp.Or(cluster.Server, "https://kubernetes.default.svc"), "project": cluster.Project,
			"metadata": map[string]any{"labels": map[string]string(own), "annotations": cluster.Annotations},
		})
		all, err = []parameters{found}, s.style.addValues(found, generator.Values)
	}
	if generator.FlatList {
		return []parameters{{"clusters": all}}, err
	}
	return all, err
}
