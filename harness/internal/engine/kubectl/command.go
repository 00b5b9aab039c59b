package kubectl

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/openapi3"
	"k8s.io/kubectl/pkg/cmd/apply"
	cmddelete "k8s.io/kubectl/pkg/cmd/delete"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
)

// manager is kubectl's field manager.
func manager(onServer bool) string {
	if onServer {
		return "kubectl"
	}
	return apply.FieldManagerClientSideApply
}

// command is kubectl -f -, with its default flags. The namespace is its context's, so an object may name another.
type command struct {
	factory   cmdutil.Factory
	namespace string
	streams   genericiooptions.IOStreams
}

func newCommand(getter genericclioptions.RESTClientGetter, namespace, input string, output io.Writer) command {
	return command{cmdutil.NewFactory(getter), namespace, genericiooptions.IOStreams{In: strings.NewReader(input), Out: output, ErrOut: io.Discard}}
}

// objects reads the input, which the library would take only from the process's own.
func (c command) objects() *resource.Builder {
	return c.factory.NewBuilder().Unstructured().ContinueOnError().NamespaceParam(c.namespace).DefaultNamespace().Flatten()
}

func (c command) apply(onServer bool) error {
	validator, err := c.factory.Validator(metav1.FieldValidationStrict)
	if err != nil {
		return err
	}
	schemas, err := c.factory.OpenAPIV3Client()
	if err != nil {
		return err
	}
	options := &apply.ApplyOptions{
		ServerSideApply: onServer, FieldManager: manager(onServer), ValidationDirective: metav1.FieldValidationStrict,
		Overwrite: true, OpenAPIPatch: true, OpenAPIGetter: c.factory, OpenAPIV3Root: openapi3.NewRoot(schemas),
		Namespace: c.namespace, IOStreams: c.streams, Recorder: genericclioptions.NoopRecorder{},
		DeleteOptions: &cmddelete.DeleteOptions{}, PrintFlags: genericclioptions.NewPrintFlags(""),
		VisitedUids: sets.New[types.UID](), VisitedNamespaces: sets.New[string](),
		ToPrinter: func(operation string) (printers.ResourcePrinter, error) {
			return &printers.NamePrinter{Operation: operation}, nil
		},
	}
	// kubectl applies every object that it can read, and fails afterwards.
	objects, unread := c.objects().Schema(validator).Stream(c.streams.In, "STDIN").Do().Infos()
	if len(objects) == 0 && unread != nil {
		return tidy(unread)
	}
	options.SetObjects(objects)
	return tidy(unread, options.Run())
}

// delete is kubectl delete --ignore-not-found, which waits until the objects are gone.
func (c command) delete(timeout time.Duration) error {
	client, err := c.factory.DynamicClient()
	if err != nil {
		return err
	}
	options := &cmddelete.DeleteOptions{
		Result:         c.objects().Stream(c.streams.In, "STDIN").Do().IgnoreErrors(meta.IsNoMatchError),
		IgnoreNotFound: true, CascadingStrategy: metav1.DeletePropagationBackground, GracePeriod: -1,
		WaitForDeletion: true, Timeout: timeout, DynamicClient: client, IOStreams: c.streams,
	}
	return tidy(options.RunDelete(c.factory))
}

// quotedPatch is the whole patch, which an error repeats, Secrets' values and all.
var quotedPatch = regexp.MustCompile(`(?s)error when applying patch:\n.*?\nfor: "STDIN": `)

// tidy gives each error a line of its own, as the command does.
func tidy(errs ...error) error {
	all := utilerrors.Flatten(utilerrors.NewAggregate(errs))
	if all == nil {
		return nil
	}
	var lines []string
	for _, err := range all.Errors() {
		lines = append(lines, quotedPatch.ReplaceAllString(err.Error(), ""))
	}
	return errors.New(strings.Join(lines, "\n"))
}
