package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// kind is a type of object.
type kind struct{ group, plural string }

var (
	secrets = kind{group: "api/v1", plural: "secrets"}
	leases  = kind{group: "apis/coordination.k8s.io/v1", plural: "leases"}
)

// object is a Secret or a Lease, with every field that an update would otherwise clear.
type object struct {
	Metadata  metadata                   `json:"metadata"`
	Type      string                     `json:"type,omitempty"`
	Immutable bool                       `json:"immutable,omitempty"`
	Data      map[string][]byte          `json:"data,omitempty"`
	Spec      map[string]json.RawMessage `json:"spec,omitempty"`
}

type metadata struct {
	Name string `json:"name"`
	// ResourceVersion is "" for an object that is not stored yet.
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
	Finalizers      []string          `json:"finalizers,omitempty"`
	OwnerReferences json.RawMessage   `json:"ownerReferences,omitempty"`
	ManagedFields   []fieldManager    `json:"managedFields,omitempty"`
}

// fieldManager is a program that has written to an object.
type fieldManager struct{ Manager string }

type deleteOptions struct {
	Preconditions map[string]string `json:"preconditions"`
	DryRun        []string          `json:"dryRun,omitempty"`
}

func (o object) exists() bool { return o.Metadata.ResourceVersion != "" }

func (a *api) path(kind kind, name string) string {
	return path.Join(kind.group, "namespaces", a.namespace, kind.plural, name)
}

// get returns an object that does not exist, and no error, if there is none.
func (a *api) get(ctx context.Context, kind kind, name string) (object, error) {
	var found object
	_, err := a.call(ctx, request{method: http.MethodGet, path: a.path(kind, name)}, &found)
	switch {
	case isMissing(err, kind):
		return object{}, nil
	case err == nil && !found.exists():
		return object{}, errNotAnAPIServer
	}
	return found, err
}

// listing asks for the objects that have the labels. With no limit, the server gives them all as of one moment.
func (a *api) listing(kind kind, labels ...string) request {
	query := url.Values{"labelSelector": {strings.Join(labels, ",")}}
	return request{method: http.MethodGet, path: a.path(kind, ""), query: query}
}

func (a *api) list(ctx context.Context, listing request) ([]object, error) {
	var answer struct {
		Kind  string
		Items []object
	}
	_, err := a.call(ctx, listing, &answer)
	if err == nil && !strings.HasSuffix(answer.Kind, "List") {
		return nil, errNotAnAPIServer
	}
	return answer.Items, err
}

// saving creates an object, or replaces the version of it that was read.
func (a *api) saving(kind kind, o object) request {
	o.Metadata.ManagedFields = nil // The server then keeps its own record.
	if o.exists() {
		return request{method: http.MethodPut, path: a.path(kind, o.Metadata.Name), body: o}
	}
	return request{method: http.MethodPost, path: a.path(kind, ""), body: o}
}

// deleting removes the version of an object that was read.
func (a *api) deleting(kind kind, o object) request {
	options := deleteOptions{Preconditions: map[string]string{"resourceVersion": o.Metadata.ResourceVersion}}
	return request{method: http.MethodDelete, path: a.path(kind, o.Metadata.Name), body: options}
}

// checkNamespace is needed wherever nothing is found, since a namespace that does not exist lists as an empty one.
func (a *api) checkNamespace(ctx context.Context) error {
	_, err := a.call(ctx, request{method: http.MethodGet, path: "api/v1/namespaces/" + a.namespace}, nil)
	if rest.Status(err) != http.StatusForbidden {
		return err
	}
	// Terraform's role need not see namespaces, but it may create a Lease, and a trial of that tells as much.
	probe := object{Metadata: metadata{Name: "tfsurgeon-probe"}}
	_, err = a.call(ctx, a.saving(leases, probe).asTrial(), nil)
	isInconclusive := rest.Status(err) >= http.StatusBadRequest && rest.Status(err) < http.StatusTooManyRequests
	if isInconclusive && !errors.Is(err, backend.ErrNoContainer) {
		return nil
	}
	return err
}
