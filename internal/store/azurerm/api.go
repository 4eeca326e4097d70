package azurerm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// send makes a request, with retries. For unsure, see rest.Retry.
func (a *account) send(ctx context.Context, request func(*container.Client) error) (unsure bool, err error) {
	client, err := a.client(ctx)
	if err != nil {
		return false, err
	}
	return rest.Retry(ctx, func() error { return a.explain(request(client)) })
}

// explain keeps only the status and code of the SDK's error, whose text can quote the request's signature.
func (a *account) explain(err error) error {
	answer, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !ok:
		return rest.Classify(err)
	case answer.ErrorCode == string(bloberror.ContainerNotFound):
		return fmt.Errorf("%w: storage account %q has no container %q", backend.ErrNoContainer, a.name, a.container)
	}
	return &rest.StatusError{Status: answer.StatusCode, Detail: cmp.Or(answer.ErrorCode, http.StatusText(answer.StatusCode))}
}

func hasCode(err error, codes ...bloberror.Code) bool {
	answer, ok := errors.AsType[*rest.StatusError](err)
	return ok && slices.Contains(codes, bloberror.Code(answer.Detail))
}

// notOurLease reports that a request named a lease which the blob does not have.
func notOurLease(err error) bool {
	return hasCode(err, bloberror.BlobNotFound, bloberror.LeaseLost,
		bloberror.LeaseIDMismatchWithBlobOperation, bloberror.LeaseNotPresentWithBlobOperation,
		bloberror.LeaseIDMismatchWithLeaseOperation, bloberror.LeaseNotPresentWithLeaseOperation)
}

// list leaves out empty blobs, which exist only to be locked.
func (a *account) list(ctx context.Context, prefix string, include container.ListBlobsInclude) ([]*container.BlobItem, error) {
	blobs, err := a.listAll(ctx, prefix, include)
	return slices.DeleteFunc(blobs, func(item *container.BlobItem) bool { return sizeOf(item) == 0 }), err
}

func sizeOf(item *container.BlobItem) int64 { return value(value(item.Properties).ContentLength) }

// listAll also gives the empty blobs that hold the lock of a state that does not exist.
func (a *account) listAll(ctx context.Context, prefix string, include container.ListBlobsInclude) (blobs []*container.BlobItem, err error) {
	_, err = a.send(ctx, func(client *container.Client) error {
		blobs = nil
		for pager := client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix, Include: include}); pager.More(); {
			page, err := pager.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, item := range value(page.Segment).BlobItems {
				if item.Name != nil {
					blobs = append(blobs, item)
				}
			}
		}
		return nil
	})
	return blobs, err
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		return *pointer
	}
	return v
}

// accessConditions limits a request to a lease and to an ETag, each unless it is empty.
func accessConditions(leaseID string, etag azcore.ETag) *blob.AccessConditions {
	conditions := &blob.AccessConditions{}
	if leaseID != "" {
		conditions.LeaseAccessConditions = &blob.LeaseAccessConditions{LeaseID: &leaseID}
	}
	if etag != "" {
		conditions.ModifiedAccessConditions = &blob.ModifiedAccessConditions{IfMatch: &etag}
	}
	return conditions
}

// metadata has its names in lower case, as Terraform sends them. Their case varies on the wire.
type metadata map[string]*string

func newMetadata(received map[string]*string) metadata {
	m := metadata{}
	for name, text := range received {
		m[strings.ToLower(name)] = text
	}
	return m
}
