package env

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/report"
)

// kubeconfigOf writes a file whose one context, the current one, reaches a new server.
func kubeconfigOf(t *testing.T, name string) (string, *kubetest.Server) {
	server, path := kubetest.Serve(t, "a-run"), filepath.Join(t.TempDir(), "config")
	NewWithT(t).Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server.URL}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: "token-of-" + name}},
	}, path)).To(Succeed())
	return path, server
}

func open(t *testing.T, options Options) *Environment {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	e, err := New(options, report.NewProgress(nil))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return e
}

func connected(t *testing.T) (*WithT, *Environment, *Cluster, *kubetest.Server) {
	path, server := kubeconfigOf(t, "staging")
	g, e := NewWithT(t), open(t, Options{Kubeconfig: path})
	c, err := e.Cluster(t.Context(), false)
	g.Expect(err).NotTo(HaveOccurred())
	return g, e, c, server
}

func TestKubeconfigReachesTheContextThatWasNamed(t *testing.T) {
	g := NewWithT(t)
	current, production := kubeconfigOf(t, "production")
	other, staging := kubeconfigOf(t, "staging")
	t.Setenv("KUBECONFIG", current+string(filepath.ListSeparator)+other)
	before, err := os.ReadFile(current)
	g.Expect(err).NotTo(HaveOccurred())

	e := open(t, Options{Context: "staging"})
	path, err := e.Kubeconfig(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(clientcmd.BuildConfigFromFlags("", path)).To(HaveField("Host", staging.URL))
	g.Expect(os.ReadFile(path)).To(And(ContainSubstring("token-of-staging"), Not(ContainSubstring("production"))))
	g.Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
	g.Expect(e.Kubeconfig(t.Context())).To(Equal(path))

	g.Expect(e.Close(t.Context())).To(Succeed())
	g.Expect(path).NotTo(BeAnExistingFile())
	g.Expect(os.ReadFile(current)).To(Equal(before))
	g.Expect(production.TakeRequests()).To(BeEmpty())
}

func TestWithNoContextNamedKubeconfigIsTheUsersFile(t *testing.T) {
	g, e, _, _ := connected(t)
	g.Expect(e.Kubeconfig(t.Context())).To(Equal(e.options.Kubeconfig))
	g.Expect(e.Close(t.Context())).To(Succeed())
	g.Expect(e.options.Kubeconfig).To(BeAnExistingFile())
}

func TestAMistypedContextIsNamed(t *testing.T) {
	path, _ := kubeconfigOf(t, "staging")
	NewWithT(t).Expect(open(t, Options{Kubeconfig: path, Context: "stagin"}).Cluster(t.Context(), false)).
		Error().To(MatchError(path + `: unknown context "stagin": did you mean "staging"?`))
}

func TestABootThatMissedItsDeadlineIsTriedAgain(t *testing.T) {
	path, _ := kubeconfigOf(t, "staging")
	g, e := NewWithT(t), open(t, Options{Kubeconfig: path})
	late, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	g.Expect(e.Cluster(late, false)).Error().To(MatchError(context.DeadlineExceeded))
	g.Expect(e.Kubernetes(t.Context())).To(Equal(kubetest.Version))
}

func TestTheUsersClusterIsConfinedAndOnlyReadUntilClose(t *testing.T) {
	g, e, c, server := connected(t)
	g.Expect(c).To(And(HaveField("Existing", true), HaveField("Confined", true), HaveField("APIVersions", ContainElement("apps/v1"))))
	g.Expect(c.Reserved).To(ContainElements(c.forEngines.Home, flux.Namespace))
	g.Expect(e.IsTemporary()).To(BeFalse())
	g.Expect(server.TakeRequests()).To(HaveEach(HavePrefix("GET ")))
	g.Expect(e.Close(t.Context())).To(Succeed())
	g.Expect(server.TakeRequests()).To(ConsistOf("DELETE /api/v1/namespaces/" + c.forEngines.Home))
}

func TestKeepLeavesSeatrialsNamespace(t *testing.T) {
	g, e, _, server := connected(t)
	server.TakeRequests()
	e.Keep()
	g.Expect(e.Close(t.Context())).To(Succeed())
	g.Expect(server.TakeRequests()).To(BeEmpty())
}

func TestAnEngineIsMadeOnceWhateverItsOptions(t *testing.T) {
	g, e, c, _ := connected(t)
	first, err := e.Engine(t.Context(), c, engine.ParseID("helm3"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(e.Engine(t.Context(), c, engine.ParseID("helm3+nowait"))).To(BeIdenticalTo(first))
	g.Expect(e.Engine(t.Context(), c, engine.ParseID("helm4"))).NotTo(BeIdenticalTo(first))
}

func TestAControllerIsInstalledOnTheUsersClusterOnlyIfAskedAndNothingIsInTheWay(t *testing.T) {
	g, e, c, server := connected(t)
	skip := func(reason string) OmegaMatcher {
		return And(BeAssignableToTypeOf(engine.SkipError("")), MatchError(ContainSubstring(reason)))
	}
	g.Expect(e.adopt(t.Context(), c, engine.ID{Family: engine.Flux})).Error().To(skip("--install-controllers"))
	e.options.InstallControllers = true
	g.Expect(e.adopt(t.Context(), c, engine.ID{Family: engine.Flux})).To(BeNil())

	g.Expect(c.Client.Apply(t.Context(), "", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: flux.Namespace}})).To(Succeed())
	g.Expect(e.adopt(t.Context(), c, engine.ID{Family: engine.Flux})).Error().To(skip("is there already"))

	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.HasSuffix(r.URL.Path, "/pods")
		if refused {
			kubetest.WriteError(w, apierrors.NewForbidden(corev1.Resource("pods"), "", nil))
		}
		return refused
	})
	g.Expect(e.adopt(t.Context(), c, engine.ID{Family: engine.Flux})).Error().To(skip("may not look for flux"))
}

func TestRoomLeavesOutTaintedNodesAndTheSystemsPods(t *testing.T) {
	g, _, c, _ := connected(t)
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	for name, taints := range map[string][]corev1.Taint{"worker": nil, "control-plane": {{Key: "reserved"}}} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.NodeSpec{Taints: taints}, Status: corev1.NodeStatus{Allocatable: cpu("2"), Capacity: cpu("2")}}
		g.Expect(c.Client.Typed.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	}
	for _, namespace := range []string{metav1.NamespaceSystem, "a-run"} {
		g.Expect(c.Client.Apply(t.Context(), namespace, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "a"},
			Spec:       corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: cpu("300m")}}}},
		})).To(Succeed())
	}
	g.Expect(c.measure(t.Context())).To(Succeed())
	g.Expect(c.Processors).To(Equal(2))
	g.Expect(c.Room).To(HaveKeyWithValue(corev1.ResourceCPU, int64(1700)))
}

func TestOptionsForOneKindOfClusterAreRefusedForTheOther(t *testing.T) {
	g := NewWithT(t)
	for _, options := range []Options{{Context: "a", Nodes: 2}, {Kubeconfig: "a", Kubernetes: "1.33"}, {Context: "a", LoadImages: []string{"b"}}} {
		_, err := New(options, report.NewProgress(nil))
		g.Expect(err).To(MatchError(ContainSubstring("are for a cluster that seatrial makes")))
	}
	for _, options := range []Options{{AllowClusterScoped: true}, {InstallControllers: true}, {ActorRepository: "a"}} {
		_, err := New(options, report.NewProgress(nil))
		g.Expect(err).To(MatchError(ContainSubstring("need --kubeconfig or --context")))
	}
}

func TestAControllerThatCouldNeverStartIsNotInstalled(t *testing.T) {
	path, server := kubeconfigOf(t, "staging")
	g, e := NewWithT(t), open(t, Options{Kubeconfig: path, InstallControllers: true, Offline: true})
	c, err := e.Cluster(t.Context(), false)
	g.Expect(err).NotTo(HaveOccurred())
	for _, name := range []string{"flux", "argocd"} {
		g.Expect(e.Engine(t.Context(), c, engine.ParseID(name))).Error().
			To(And(BeAssignableToTypeOf(engine.SkipError("")), MatchError(ContainSubstring("nor with --"+name+"-binary"))))
	}
	g.Expect(server.TakeRequests()).To(HaveEach(HavePrefix("GET ")))
}

func TestTheArchitecturesAreThoseOfTheLinuxNodes(t *testing.T) {
	g, _, c, server := connected(t)
	for name, platform := range map[string]string{"a": "linux/s390x", "b": "linux/arm64", "c": "linux/arm64", "d": "windows/amd64"} {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
		node.Status.NodeInfo.OperatingSystem, node.Status.NodeInfo.Architecture, _ = strings.Cut(platform, "/")
		g.Expect(c.Client.Typed.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	}
	g.Expect(c.architectures(t.Context())).To(HaveExactElements("arm64", "s390x"))

	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		kubetest.WriteError(w, apierrors.NewForbidden(corev1.Resource("nodes"), "", nil))
		return true
	})
	g.Expect(c.architectures(t.Context())).To(HaveExactElements(runtime.GOARCH))
}

func TestAServersImageIsRequiredOfTheNodes(t *testing.T) {
	const held, lacked = "seatrial.local/redis:v1", "seatrial.local/rabbitmq:v1"
	g, e, c, _ := connected(t)
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Status: corev1.NodeStatus{Images: []corev1.ContainerImage{{Names: []string{held}}}}}
	g.Expect(c.Client.Typed.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	g.Expect(e.RequireOwn(t.Context(), c, held)).To(Succeed())
	g.Expect(e.RequireOwn(t.Context(), c, lacked)).To(And(BeAssignableToTypeOf(engine.SkipError("")), MatchError(ContainSubstring(lacked))))
}
