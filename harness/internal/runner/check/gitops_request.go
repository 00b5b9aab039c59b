package check

// GitOps is the part of a request that takes releases from a repository. Each field is the flag that its tag names.
type GitOps struct {
	Path    string   `flag:"gitops" help:"Take the releases that the Flux or Argo CD objects in this file or folder define. Each runs on its own engine; --engines adds others."`
	Sources []string `flag:"gitops-source" whole:"true" help:"Read a source from a local folder, given as URL=FOLDER. A Flux source's name may stand for its URL. You can repeat this flag."`
	Fetch   bool     `flag:"gitops-fetch" help:"Clone the other Git repositories, and fetch the remote kustomize bases, that the definitions name."`
	Vars    []string `flag:"gitops-var" whole:"true" help:"Give a variable of Flux's postBuild that the repository lacks or encrypts, as NAME=VALUE. You can repeat this flag."`
	Cluster string   `flag:"gitops-cluster" help:"Read the name, labels and annotations of the cluster for ApplicationSets' cluster generators from this file."`
	Values  []string `flag:"gitops-values" help:"Render the chart that --gitops names, whose templates are Applications, with this values file. You can repeat this flag."`
}
