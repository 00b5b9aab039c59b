//go:build e2e && linux

package images

import (
	"context"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

const (
	containerdModule, containerdVersion   = "github.com/containerd/containerd/v2", "v2.3.4" // as in kindVersion's node
	provisionerModule, provisionerVersion = "github.com/rancher/local-path-provisioner", "v0.0.37"
)

// upstreamShapedNode is the assembled node with what sets upstream's apart: containerd 2 under kind's configuration,
// and local-path-provisioner. It also has the resolver of testdata/.
func upstreamShapedNode(ctx context.Context, g *WithT, s *Store) Image {
	node, err := s.Node(ctx, "")
	g.Expect(err).NotTo(HaveOccurred())
	files, err := readTree(os.DirFS("testdata"), "node")
	g.Expect(err).NotTo(HaveOccurred())
	resolver, err := readTree(os.DirFS("testdata"), "resolver")
	g.Expect(err).NotTo(HaveOccurred())
	resolver["go.mod"] = "module resolver\n"

	shaped, err := s.image(ctx, recipe{
		ref: nodeRepository + ":upstream-shaped-" + cache.Key(node.ID, containerdVersion, provisionerVersion, fmt.Sprint(files, resolver)),
		build: func(scratch string) (v1.Image, error) {
			kind, err := downloadModule(ctx, scratch, kindModule, kindVersion)
			g.Expect(err).NotTo(HaveOccurred())
			storage := constantsOf(g, filepath.Join(kind.Dir, "pkg/build/nodeimage/const_storage.go"))
			files["kind/manifests/default-storage.yaml"] = storage("defaultStorageManifest")
			files["etc/containerd/config.toml"] = containerdConfig(g, kind.Dir)

			programs := buildModule(ctx, g, scratch, containerdModule, containerdVersion, "./cmd/containerd", "./cmd/containerd-shim-runc-v2", "./cmd/ctr")
			buildModule(ctx, g, scratch, provisionerModule, provisionerVersion, ".")
			resolverProgram, err := buildProgram(ctx, scratch, resolver, runtime.GOARCH, "")
			g.Expect(err).NotTo(HaveOccurred())
			shell, err := s.debian(ctx, extracted("coreutils", "dash", "tini"))
			g.Expect(err).NotTo(HaveOccurred())
			provisioner := saveImage(ctx, g, scratch, storage("storageProvisionerImage"), func(l *layer) {
				l.copy("usr/local/bin/local-path-provisioner", programs+"/local-path-provisioner")
			})
			helper := saveImage(ctx, g, scratch, storage("storageHelperImage"), func(l *layer) { l.debian(shell) })

			return extend(ctx, scratch, open(g, node.Image), func(l *layer) {
				for _, name := range slices.Sorted(maps.Keys(files)) {
					l.text(name, files[name])
				}
				for _, program := range []string{"containerd", "containerd-shim-runc-v2", "ctr"} {
					l.copy("usr/local/bin/"+program, programs+"/"+program)
				}
				l.copy("usr/local/bin/resolver", resolverProgram)
				l.symlink("opt/cni/bin", "/usr/lib/cni")
				l.copy("kind/images/provisioner.tar", provisioner)
				l.copy("kind/images/helper.tar", helper)
			})
		},
	})
	g.Expect(err).NotTo(HaveOccurred())
	return shaped
}

// containerdConfig is kind's, but for the pause image's name and for what a sandboxed host forbids.
func containerdConfig(g *WithT, kindDir string) string {
	config, err := os.ReadFile(filepath.Join(kindDir, "images/base/files/etc/containerd/config.toml"))
	g.Expect(err).NotTo(HaveOccurred())
	for key, value := range map[string]string{"sandbox_image": `"` + sandboxImage + `"`, "restrict_oom_score_adj": "true"} {
		config = regexp.MustCompile(`(?m)^( *`+key+` =).*`).ReplaceAll(config, []byte("$1 "+value))
	}
	return string(config)
}

// constantsOf reads the strings of a Go file that imports nothing. kind does not export these.
func constantsOf(g *WithT, path string) func(name string) string {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, 0)
	g.Expect(err).NotTo(HaveOccurred())
	checked, err := new(types.Config).Check("", positions, []*ast.File{file}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return func(name string) string {
		value, found := checked.Scope().Lookup(name).(*types.Const)
		g.Expect(found).To(BeTrue(), "%s has no constant %s", path, name)
		return constant.StringVal(value.Val())
	}
}

// buildModule returns the folder in which it has put the programs.
func buildModule(ctx context.Context, g *WithT, scratch, path, version string, packages ...string) string {
	module, err := downloadModule(ctx, scratch, path, version)
	g.Expect(err).NotTo(HaveOccurred())
	programs := filepath.Join(scratch, "bin")
	build := []string{"build", "-mod=readonly", "-trimpath", "-gcflags=all=-l -dwarf=false", "-ldflags=-s -w", "-o", programs + "/"}
	g.Expect(goCommand(module.Dir, append(build, packages...)...).Run(ctx)).To(Succeed())
	return programs
}

func saveImage(ctx context.Context, g *WithT, scratch, ref string, fill func(*layer)) (archive string) {
	image, err := assemble(ctx, scratch, v1.Config{}, fill)
	g.Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(ref)
	g.Expect(err).NotTo(HaveOccurred())
	archive = filepath.Join(scratch, cache.Key(ref)+".tar")
	g.Expect(tarball.WriteToFile(archive, tag, image)).To(Succeed())
	return archive
}

func open(g *WithT, image Image) v1.Image {
	opened, err := tarball.ImageFromPath(image.Archive, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return opened
}
